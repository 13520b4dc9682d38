description: List the customer's orders.
triggers: [全部订单, 所有订单, 哪些订单, 订单列表, my orders, all orders]
steps:
  list:
    tool: order_list
    on_success: answer
  answer:
    say: |
      您的订单：
      {%- for order in steps.list.output.orders %}
      · {{ order.order_id }} {{ order.item }}，{{ order.paid }} 元，{{ order.status }}
      {%- endfor %}
