description: Say how the return of an order stands.
triggers: [退货进度, 退货状态, 退货到哪, 查退货, return status, status of my return, where is my return, track my return]
steps:
  order:
    ask: "请问要查哪个订单？请回复订单号，或回复“全部订单”。"
    pattern: '(?<![A-Za-z0-9])[Ee][0-9]{9}(?![0-9])'
    on_success: lookup
  lookup:
    tool: return_lookup
    params: {order_id: $steps.order.output.value}
    on_success: has_return
    on_failure: is_unknown
  is_unknown:                         # any other failure goes to a person
    condition: steps.lookup.error == "refused"
    on_success: not_found
  not_found:
    say: "您名下没有订单 {{ steps.order.output.value }}。回复“全部订单”可以查看订单号。"
  has_return:
    condition: steps.lookup.output.return_id
    on_success: answer
    on_failure: no_return
  no_return:
    say: "订单 {{ steps.lookup.output.order_id }} 没有退货记录。要退货，请回复“转人工”。"
  answer:
    say: "退货单 {{ steps.lookup.output.return_id }}：{{ steps.lookup.output.progress }}"
