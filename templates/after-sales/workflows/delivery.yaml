description: Say where a parcel is.
triggers: [物流, 快递, 发货, 到哪, delivery, shipping, shipped, track, tracking, where is]
steps:
  order:
    ask: "请问要查哪个订单？请回复订单号，或回复“全部订单”。"
    pattern: '(?<![A-Za-z0-9])[Ee][0-9]{9}(?![0-9])'
    on_success: lookup
  lookup:
    tool: delivery_lookup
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
      {% set parcel = steps.lookup.output %}
      订单 {{ parcel.order_id }}：{{ parcel.status }}。
      {{ parcel.latest }}
