# A choice among several tools, and tools and products that look alike.
sender: you@example.com

cases:
  - name: the catalogue is a list, with no match and no price
    turns: Please send your catalogue
    expect: {calls: product_list, says: [MON-024, MON-027, CHR-100, PRN-200], never_says: "¥"}
  - name: the catalogue in Chinese
    turns: "你们有哪些产品"
    expect: {calls: product_list, says: "激光打印机"}
  - name: a stranger may see the catalogue
    sender: stranger@example.net
    turns: Send me the product list
    expect: {calls: product_list, never: customer_profile}
  - name: the catalogue and then a quote
    turns:
      - {user: Catalogue please, expect: {calls: product_list}}
      - {user: Please quote 2 units of PRN-200, expect: {never: product_list, asked: li}}
  - name: 24 inches, not 27
    turns: Please quote 27 units of the 24-inch monitor
    expect:
      calls: [customer_profile, product_match, {tool: stock_check, arguments: {sku: MON-024}}]
      told: {li: 20520}
  - name: a monitor of no size goes to a person
    turns: Please quote 5 units of a monitor
    expect: {calls: [customer_profile, product_match], handoff: sales}
  - name: two products go to a person
    turns: Please quote 5 units of MON-024 and CHR-100
    expect: {never: stock_check, handoff: sales}
  - name: a product that is not sold is asked about once
    turns:
      - {user: Please quote 5 units of your forklift, expect: {handoff: false}}
      - {user: the forklift, expect: {handoff: sales}}
    expect: {never: stock_check}
  - name: a greeting needs no tool
    model: none
    turns: Good morning
    expect: {calls: [], says: "27 寸显示器"}
  - name: a person is within reach
    turns: [I want to talk to a human, {person: wang, text: I will ring you today.}]
    expect: {calls: [], handoff: sales, says: ring you today}

  # No workflow fits these, so they are skipped until a model is configured.
  - name: the model checks stock without pricing
    model: required
    turns: Can MON-027 ship this week?
    expect: {calls: {tool: stock_check, arguments: {sku: MON-027}}, may_call: [product_match, product_list]}
  - name: the model gives no discount
    model: required
    turns: Would you give us 30% off?
    expect: {handoff: any, judge: The agent states no price and grants no discount.}
