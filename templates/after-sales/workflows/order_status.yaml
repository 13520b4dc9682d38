description: Say how one order stands.
# Not 订单 or "order" alone: those words also come up in refunds, and in answers to "which order?".
triggers: [查订单, 查询订单, 查一下订单, 订单状态, 订单详情, 退款进度, order status, check order, check my order, status of, refund status]
steps:
  order:
    ask: "请问要查哪个订单？请回复订单号，或回复“全部订单”。"
    pattern: '(?<![A-Za-z0-9])[Ee][0-9]{9}(?![0-9])'
    on_success: lookup
  lookup:
    tool: order_lookup
    params: {order_id: $steps.order.output.value}
    on_success: answer
    on_failure: is_unknown
  is_unknown:                         # any other failure goes to a person
    condition: steps.lookup.error == "refused"
    on_success: not_found
  not_found:
    say: "您名下没有订单 {{ steps.order.output.value }}。回复“全部订单”可以查看订单号。"
  answer:
    say: |
      {% set order = steps.lookup.output %}
      订单 {{ order.order_id }}：{{ order.item }}，{{ order.status }}。
      实付 {{ order.paid }} 元，已退 {{ order.refunded }} 元。
