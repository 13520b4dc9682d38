# `replyline init --locale en` replaces each text on the left, wherever it stands in this template, longest first.
# Most stand inside double quotes, so a replacement adds none of its own.

"locale: zh-CN  ": "locale: en     "
李经理: Li
小王: Wang
'title: "客户资料"': 'title: "Customer profile"'
'title: "产品匹配"': 'title: "Product match"'
'title: "产品目录"': 'title: "Catalogue"'
'title: "库存查询"': 'title: "Stock"'
您好，询价请写明产品和数量，例如：请报价 27 寸显示器 20 台。:
  "For a price, name the product and the quantity, such as: Please quote 20 units of the 27-inch monitor."
回复“产品目录”可以查看产品，其他问题请回复“转人工”。: Write “catalogue” to see our products, or “talk to a human” for anything else.

我们的产品：: "Our products:"
请问需要哪款产品？请写明名称和规格，例如 27 寸显示器。: Which product do you need? Give its name and kind, such as 27-inch monitor.
"产品匹配度只有 {{ steps.match.output.score }}，请确认客户要什么。":
  "The best match scores only {{ steps.match.output.score }}. Please find out what the customer wants."
"请问 {{ steps.match.output.name }} 需要多少？请回复数量，例如 20。":
  "{{ steps.match.output.name }}: how many do you need? Send a number, such as 20."
"大额询价 {{ steps.draft.output.total }} 元，请亲自跟进。客户还没有看到价格。":
  "A large enquiry, for ¥{{ steps.draft.output.total }}. The customer has seen no price."
可以发出这份报价吗？: May this quote go out?
现货数量：: "In stock: "
审批期间价格变了，报价没有发出。: The price changed while the quote waited for approval, so it was not sent.
感谢询价，报价如下（含税，14 天内有效）：: "Thank you for your enquiry. This quote includes tax, and holds for 14 days:"
现货充足，可以立即发货。: It is in stock, and can ship at once.
"现货 {{ stock.available }} 件，其余约 {{ stock.lead_days }} 天到货。":
  "{{ stock.available }} are in stock, and the rest take about {{ stock.lead_days }} days."

星海科技: Xinghai Tech
青禾设计: Qinghe Design
24 寸显示器: 24-inch monitor
27 寸显示器: 27-inch monitor
人体工学椅: Ergonomic chair
激光打印机: Laser printer

"`请报价 27 寸显示器 20 台`": "`Please quote 20 units of the 27-inch monitor`"
"`请报价 27 寸显示器 100 台`": "`Please quote 100 units of the 27-inch monitor`"
"`请报价显示器 5 台`": "`Please quote 5 units of a monitor`"
"`请报价`": "`Please quote`"
