description: Refund an order, with the approval that its amount needs.
triggers: [退款, 退钱, refund, want a refund, need a refund, like a refund, please refund, money back]
steps:
  order:
    ask: "请问要退哪个订单？请回复订单号，例如 E123456789。"
    pattern: '(?<![A-Za-z0-9])[Ee][0-9]{9}(?![0-9])'
    on_success: lookup
  lookup:
    tool: order_lookup
    params: {order_id: $steps.order.output.value}
    on_success: anything_left
    on_failure: is_unknown
  is_unknown:                         # any other failure goes to a person
    condition: steps.lookup.error == "refused"
    on_success: not_found
  not_found:
    say: "您名下没有订单 {{ steps.order.output.value }}。回复“全部订单”可以查看订单号。"
    on_success: order
  anything_left:
    condition: steps.lookup.output.refundable > 0
    on_success: amount
    on_failure: nothing_left
  nothing_left:
    say: "这个订单已经全额退款了。如有疑问，请回复“转人工”。"
  amount:
    ask: "{{ steps.lookup.output.item }}最多可退 {{ steps.lookup.output.refundable }} 元。请问要退多少？"
    type: number
    # Only a number that is plainly a whole amount of yuan. For 3块5, 1万 or two amounts, it asks.
    pattern: |
      (?xi)
        (?<![a-z0-9.百千万-]) (?<![0-9],) ([0-9][0-9,.]{0,14}) \s? (?:元|块|yuan|rmb|cny) (?![0-9一二两三四五六七八九半])
      | ¥ \s? ([0-9]{1,9} (?:[,.][0-9]{1,3}){0,3}) (?![0-9百千万kw] | [,.][0-9])
      | (?:退款?|refund) \s? ([0-9]{1,6} (?:\.[0-9]{1,2})?) [。.!]? $
    answer_pattern: '^([0-9][0-9,.]{0,14}?)[吧。.!]?$'
    on_success: within_limit
  within_limit:
    condition: >-
      0 < steps.amount.output.value <= steps.lookup.output.refundable
      and steps.amount.output.value == steps.amount.output.value | round(2)
    on_success: refund
    on_failure: over_limit
  over_limit:
    say: "抱歉，这个订单不能退 {{ steps.amount.output.value }} 元。"
    on_success: amount
  refund:                             # it waits here for the approver, across restarts
    tool: refund
    params: {order_id: $steps.order.output.value, amount: $steps.amount.output.value}
    on_success: done
  done:
    say: >-
      {% set refund = steps.refund.output %}
      订单 {{ refund.order_id }} 已退款 {{ refund.amount }} 元，退款单号 {{ refund.refund_id }}，款项将原路退回。
