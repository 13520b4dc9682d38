# `replyline init --locale en` replaces each text on the left, wherever it stands in this template, longest first.
# Most stand inside double quotes, so a replacement adds none of its own.

"locale: zh-CN  ": "locale: en     "
李经理: Li
小王: Wang
赵会计: Zhao
'title: "退货查询"': 'title: "Return lookup"'
'title: "全部订单"': 'title: "All orders"'
'title: "订单查询"': 'title: "Order lookup"'
'title: "物流查询"': 'title: "Delivery lookup"'
'title: "退款"': 'title: "Refund"'
'title: "订单号"': 'title: "Order"'
'title: "金额"': 'title: "Amount"'
'title: "客户"': 'title: "Customer"'
我是售后助手，您可以这样对我说：: "I am the after-sales assistant. You can write, for example:"
· 全部订单: · My orders
· 查订单 E123456789: · Check order E123456789
· E123456790 到哪了: · Where is E123456790?
· E123456792 退货进度: · Return status of E123456792
· 怎么开发票: · How do I get an invoice?
· 我要退款: · I want a refund
其他问题请回复“转人工”。: For anything else, write “talk to a human”.

请问要退哪个订单？请回复订单号，例如 E123456789。: Which order is the refund for? Send its number, such as E123456789.
请问要查哪个订单？请回复订单号，或回复“全部订单”。: Which order? Send its number, or write “my orders”.
"您名下没有订单 {{ steps.order.output.value }}。回复“全部订单”可以查看订单号。":
  "You have no order {{ steps.order.output.value }}. Write “my orders” to see their numbers."
这个订单已经全额退款了。如有疑问，请回复“转人工”。: That order has been refunded in full. If that seems wrong, write “talk to a human”.
"{{ steps.lookup.output.item }}最多可退 {{ steps.lookup.output.refundable }} 元。请问要退多少？":
  "{{ steps.lookup.output.item }}: up to ¥{{ steps.lookup.output.refundable }} can be refunded. How much would you like back?"
"抱歉，这个订单不能退 {{ steps.amount.output.value }} 元。": "Sorry, ¥{{ steps.amount.output.value }} cannot be refunded on this order."
"订单 {{ refund.order_id }} 已退款 {{ refund.amount }} 元，退款单号 {{ refund.refund_id }}，款项将原路退回。":
  "¥{{ refund.amount }} has been refunded on order {{ refund.order_id }}, to the account you paid from. The refund number is {{ refund.refund_id }}."
"订单 {{ order.order_id }}：{{ order.item }}，{{ order.status }}。": "Order {{ order.order_id }}: {{ order.item }}, {{ order.status }}."
"实付 {{ order.paid }} 元，已退 {{ order.refunded }} 元。": "You paid ¥{{ order.paid }}, and ¥{{ order.refunded }} has been refunded."
"订单 {{ parcel.order_id }}：{{ parcel.status }}。": "Order {{ parcel.order_id }}: {{ parcel.status }}."
"订单 {{ steps.lookup.output.order_id }} 没有退货记录。要退货，请回复“转人工”。":
  "Order {{ steps.lookup.output.order_id }} has no return. To start one, write “talk to a human”."
"退货单 {{ steps.lookup.output.return_id }}：": "Return {{ steps.lookup.output.return_id }}: "
您的订单：: "Your orders:"
"{{ order.item }}，{{ order.paid }} 元，{{ order.status }}": "{{ order.item }}, ¥{{ order.paid }}, {{ order.status }}"

降噪耳机: Headphones
手冲咖啡壶: Coffee kettle
羊毛围巾: Wool scarf
跑步鞋: Running shoes
退货中: being returned
仓库已收到退货，正在验货。: The warehouse has it, and is checking it.
已签收: delivered
运输中: in transit
待发货: being packed
快递已由本人签收。: You signed for the parcel.
快递已到达杭州转运中心，预计明天送达。: The parcel is at the Hangzhou hub, and is due tomorrow.
仓库正在打包，预计今天发出。: It should leave the warehouse today.
"退款金额须大于 0、精确到分，且不超过 {_yuan(left)} 元": "a refund is over 0, in whole fen, and ¥{_yuan(left)} at most"
这位客户没有这个订单: this customer has no such order

退货政策是什么？: What is the return policy?
签收后 7 天内可以无理由退货，商品须未使用、包装完整。: You can return an item within 7 days of delivery, unused and in its packaging.
退货运费谁承担？: Who pays the postage for a return?
质量问题由我们承担，其他情况由您承担。: We do if the item is faulty. Otherwise you do.
退款多久到账？: How long does a refund take?
退款原路退回，一般 1 到 3 个工作日到账。: It reaches the account you paid from in 1 to 3 working days.
怎么开发票？: How do I get an invoice?
在订单页点“申请发票”，电子发票会在 24 小时内发到您的邮箱。: Choose “Request invoice” on the order's page. It is mailed to you within 24 hours.
保修期多长？: How long is the warranty?
电子产品保修一年，自签收之日起算。: Electronics are covered for one year from delivery.

订单 E123456789 坏了，我要退款 300 元: Order E123456789 is broken, I want a refund of 300 yuan
"`转人工`": "`talk to a human`"
"`/结单`": "`/close`"
