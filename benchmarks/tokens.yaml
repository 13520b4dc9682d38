# Model-written and model-labelled. Under each template: conversations, which are lists of tasks.
# A task has `workflow` if one covers it, and then `expect` is in its outcome. Otherwise the last answer is.
# A turn is what the user says, the rounds of calls that a competent model makes, and its answer.
after-sales:
  - - workflow: all_orders
      expect: E123456791
      turns: [{say: 帮我看看我有哪些订单, calls: [{order_list: {}}], answer: 您有四个订单：E123456789 降噪耳机，E123456790 手冲咖啡壶，E123456791 羊毛围巾，E123456792 跑步鞋。}]
    - workflow: delivery
      expect: 杭州
      turns: [{say: E123456790 到哪了, calls: [{delivery_lookup: {order_id: E123456790}}], answer: 快递已到杭州转运中心，预计明天送达。}]
    - turns: [{say: 耳机保修期多长, calls: [{search_faq: {query: 保修期多长}}], answer: 电子产品保修一年，自签收之日起算。}]
    - workflow: refund
      approver: li
      expect: R000001
      turns:
        - {say: 耳机有杂音，我要退款, answer: 请问是哪个订单？}
        - {say: E123456789, calls: [{order_lookup: {order_id: E123456789}}], answer: 最多可退 899 元，请问要退多少？}
        - {say: 300 元, calls: [{refund: {order_id: E123456789, amount: 300}}], answer: 已退款 300 元，退款单号 R000001。}
    - turns: [{say: 退款多久到账, calls: [{search_faq: {query: 退款多久到账}}], answer: 一般 1 到 3 个工作日到账。}]
    - turns: [{say: 好的，谢谢, answer: 不客气。}]
  - - turns: [{say: "Hi, is anyone there?", answer: "Hello, how can I help?"}]
    - workflow: order_status
      expect: 待发货
      turns:
        - {say: "Can you check my order?", answer: "Which order is it?"}
        - {say: E123456791, calls: [{order_lookup: {order_id: E123456791}}], answer: The scarf is waiting to ship (待发货).}
    - turns: [{say: "What did I spend with you altogether?", calls: [{order_list: {}}], answer: "1,746.5 yuan over four orders."}]
    - workflow: return_status
      expect: 验货
      turns: [{say: "I sent back the shoes, E123456792. Any news?", calls: [{return_lookup: {order_id: E123456792}}], answer: The warehouse is inspecting them (验货).}]
    - turns:
        - say: Which comes first, E123456790 or E123456791?
          calls: [{delivery_lookup: [{order_id: E123456790}, {order_id: E123456791}]}]
          answer: E123456790, which is due tomorrow.
  - - workflow: return_status
      expect: 验货
      turns: [{say: E123456792 退货进度怎么样了, calls: [{return_lookup: {order_id: E123456792}}], answer: 仓库正在验货。}]
    - turns: [{say: 退货运费谁承担, calls: [{search_faq: {query: 退货运费谁承担}}], answer: 质量问题由我们承担，其他情况由您承担。}]
    - workflow: refund
      expect: R000001
      turns:
        - say: E123456789 包装破了，退款 20 元
          calls: [{order_lookup: {order_id: E123456789}}, {refund: {order_id: E123456789, amount: 20}}]
          answer: 已退款 20 元，退款单号 R000001。
    - turns: [{say: 我买的东西里哪件最贵, calls: [{order_list: {}}], answer: 降噪耳机最贵，899 元。}]
    - workflow: delivery
      expect: 打包
      turns: [{say: E123456791 怎么还没发货, calls: [{delivery_lookup: {order_id: E123456791}}], answer: 仓库正在打包，预计今天发出。}]
    - turns: [{say: 你们一般用哪家快递, calls: [{search_faq: {query: 哪家快递}}], answer: 抱歉，我没有这方面的资料。}]
pre-sales:
  - - workflow: catalogue
      expect: PRN-200
      turns: [{say: 您好，请发一份产品目录。, calls: [{product_list: {}}], answer: 我们有 MON-024 和 MON-027 显示器、CHR-100 人体工学椅、PRN-200 激光打印机。}]
    - turns: [{say: MON-027 现在有现货吗？, calls: [{stock_check: {sku: MON-027}}], answer: 有现货 25 台，更多需要 10 天。}]
    - workflow: quote
      approver: li
      expect: "28500"
      turns:
        - say: 请报价 27 寸显示器 20 台。
          calls:
            - {product_match: {request: 27 寸显示器}}
            - {stock_check: {sku: MON-027}, quote_draft: {sku: MON-027, quantity: 20}}
          answer: 20 台，单价 1425 元，合计 28500 元，现货充足。
    - turns: [{say: 我们公司在你们那里是什么等级？, calls: [{customer_profile: {}}], answer: 星海科技是金牌客户。}]
  - - turns:
        - say: Do you have laser printers ready to ship?
          calls: [{product_match: {request: laser printers}}, {stock_check: {sku: PRN-200}}]
          answer: Yes, six are ready, and more take five days.
    - workflow: quote
      approver: li
      expect: "9500"
      turns:
        - {say: We would like a quote for some furniture., answer: "Which product do you need?"}
        - {say: Ergonomic chairs, calls: [{product_match: {request: Ergonomic chairs}}], answer: "How many do you need?"}
        - say: 10 units
          calls: [{stock_check: {sku: CHR-100}, quote_draft: {sku: CHR-100, quantity: 10}}]
          answer: Ten chairs at 950 yuan come to 9500 yuan, from stock.
    - turns: [{say: "Do the chairs come assembled?", answer: "I am sorry, I do not have that information."}]
    - workflow: catalogue
      expect: MON-024
      turns: [{say: "What else do you sell?", calls: [{product_list: {}}], answer: "Monitors (MON-024, MON-027) and a laser printer (PRN-200)."}]
inventory:
  - - workflow: low_stock
      expect: SKU-1003
      turns: [{say: 今天哪些缺货, calls: [{low_stock: {}}], answer: SKU-1001 降噪耳机和 SKU-1003 羊毛围巾低于安全库存。}]
    - turns: [{say: 这两个哪个缺口更大, answer: 一样，都差 12 件。}]
    - workflow: restock
      approver: li
      expect: PO000001
      turns:
        - say: SKU-1001 补货 100 件
          calls: [{restock: {sku: SKU-1001, quantity: 100}}, {book_delivery: {restock_id: PO000001}}]
          answer: 补货单 PO000001 已下单，并已预约入库。
    - turns: [{say: SKU-1002 是什么货, calls: [{stock_lookup: {sku: SKU-1002}}], answer: 是手冲咖啡壶。}]
    - workflow: cancel_restock
      approver: li
      expect: 已撤销
      turns: [{say: 撤销补货 PO000001, calls: [{cancel_restock: {restock_id: PO000001}}], answer: 补货单 PO000001 已撤销。}]
    - turns: [{say: 辛苦了, answer: 不客气。}]
  - - workflow: stock
      expect: "140"
      turns: [{say: "How many SKU-1002 do we have?", calls: [{stock_lookup: {sku: SKU-1002}}], answer: 140 are on hand.}]
    - turns:
        - say: Compare SKU-1001 with SKU-1003 for me.
          calls: [{stock_lookup: [{sku: SKU-1001}, {sku: SKU-1003}]}]
          answer: They have 8 and 3 on hand, each 12 under its minimum.
    - workflow: restock
      approver: li
      expect: PO000001
      turns:
        - {say: "We need more of SKU-1003.", answer: "How many?"}
        - say: "50"
          calls: [{restock: {sku: SKU-1003, quantity: 50}}, {book_delivery: {restock_id: PO000001}}]
          answer: PO000001 is placed and its delivery is booked.
    - workflow: low_stock
      expect: SKU-1001
      turns: [{say: "Is anything still under its minimum?", calls: [{low_stock: {}}], answer: Only SKU-1001.}]
    - turns: [{say: "What does on order mean?", answer: "Ordered from the supplier, and not yet received."}]
    - turns: [{say: "Who decides the minimum stock level?", answer: "I am sorry, I do not have that information."}]
