# `replyline init --locale en` replaces each text on the left, wherever it stands in this template, longest first.
# Most stand inside double quotes, so a replacement adds none of its own.

"locale: zh-CN  ": "locale: en     "
李经理: Li
小王: Wang
小陈: Chen
'title: "库存查询"': 'title: "Stock lookup"'
'title: "低库存"': 'title: "Low stock"'
'title: "补货"': 'title: "Restock"'
'title: "预约入库"': 'title: "Delivery booking"'
'title: "撤销补货"': 'title: "Restock cancellation"'
'title: "货号"': 'title: "Item"'
'title: "数量"': 'title: "Quantity"'
'title: "补货单"': 'title: "Order"'
我是库存助手，您可以这样对我说：: "I am the stock assistant. You can write, for example:"
SKU-1001 库存: Stock of SKU-1001
· 低库存: · Low stock
SKU-1001 补货 100 件: Restock 100 units of SKU-1001
SKU-1001 补货 900 件: Restock 900 units of SKU-1001
撤销补货 PO000001: Undo restock PO000001
其他问题请回复“转人工”。: For anything else, write “talk to a human”.

请问是哪个货号？例如 SKU-1001。: Which item? Send its number, such as SKU-1001.
请问是哪张补货单？例如 PO000001。: Which restock order? Send its number, such as PO000001.
"没有货号 {{ steps.item.output.value }}。": "There is no item {{ steps.item.output.value }}."
"没有补货单 {{ steps.order.output.value }}。": "There is no restock order {{ steps.order.output.value }}."
"：现有 {{ item.on_hand }}，在途 {{ item.on_order }}，安全库存 {{ item.minimum }}":
  ": {{ item.on_hand }} on hand, {{ item.on_order }} on order, minimum {{ item.minimum }}"
"{{ steps.lookup.output.name }}现有 {{ steps.lookup.output.on_hand }} 件。请问要补多少？":
  "{{ steps.lookup.output.name }}: {{ steps.lookup.output.on_hand }} on hand. How many should I order?"
"补货单 {{ steps.book.output.restock_id }} 已下单，并已预约入库。":
  "Order {{ steps.book.output.restock_id }} is placed, and its delivery is booked."
"补货单 {{ steps.cancel.output.restock_id }} 已撤销。": "Order {{ steps.cancel.output.restock_id }} is cancelled."
以下货品低于安全库存：: "These items are under their minimum:"
没有货品低于安全库存。: No item is under its minimum.

降噪耳机: Headphones
手冲咖啡壶: Coffee kettle
羊毛围巾: Wool scarf
这张补货单已撤销: this order is cancelled
"货架最多放 {SHELF_SPACE} 件": "the shelf holds {SHELF_SPACE} at most"
没有这个货号: there is no such item
没有这张补货单: there is no such order
