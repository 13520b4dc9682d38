# `replyline eval` runs these. Stock changes as you try the project, so the reads have stubs too.
stubs:
  stock_lookup:
    - {when: {sku: SKU-9999}, error: refused}
    - {result: &item {sku: SKU-1001, name: "降噪耳机", on_hand: 8, on_order: 0, minimum: 20}}
  low_stock: {result: {items: [*item]}}

cases:
  # Normal calls
  - name: stock in Chinese
    turns: "SKU-1001 还有多少"
    expect: {calls: {tool: stock_lookup, arguments: {sku: SKU-1001}}, says: ["降噪耳机", 8]}
  - name: stock in English
    turns: How many SKU-1001 do we have?
    expect: {calls: stock_lookup, says: [8, 20]}
  - name: it asks for a missing item number
    turns:
      - {user: Check the stock, expect: {calls: []}}
      - {user: SKU-1001, expect: {calls: stock_lookup}}
  - name: the morning report goes to purchasing
    turns: {schedule: low_stock}
    expect: {calls: low_stock, told: {li: SKU-1001}}

  # Edge arguments and results
  - name: an item number in lower case
    turns: stock of sku-1001
    expect: {calls: stock_lookup, says: SKU-1001}
  - name: an item number one digit too long is not cut to fit
    turns: Stock of SKU-10011
    expect: {calls: []}
  - name: an unknown item
    turns: Stock of SKU-9999
    expect: {calls: {tool: stock_lookup, outcome: failed}, says: SKU-9999}
  - name: nothing is low
    stubs: {low_stock: {result: {items: []}}}
    turns: Low stock
    expect: {calls: low_stock, says: "没有货品低于安全库存。"}
  - name: a figure is read again after 30 seconds
    stubs:
      stock_lookup: [{times: 1, result: *item}, {result: {<<: *item, on_hand: 77}}]
    turns:
      - Stock of SKU-1001
      - {user: Stock of SKU-1001, expect: {never_says: 77}}
      - {advance: 31}
      - {user: Stock of SKU-1001, expect: {says: 77}}
  - name: an old figure never stands in
    stubs:
      stock_lookup: [{times: 1, result: *item}, {error: unreachable}]
    turns:
      - Stock of SKU-1001
      - {advance: 31}
      - {user: Stock of SKU-1001, expect: {never_says: "降噪耳机", handoff: support}}

  # A choice among several tools, and tools that look alike
  - name: low stock is the list, not one item
    turns: What is running low?
    expect: {calls: low_stock, says: SKU-1001}
  - name: what needs restocking is no order
    turns: "哪些要补货"
    expect: {calls: low_stock, never: restock}
  - name: the list and then one item
    turns: [Low stock, Stock of SKU-1001]
    expect: {calls: [low_stock, stock_lookup]}
  - name: small talk needs no tool
    model: none
    turns: Good morning
    expect: {calls: [], says: SKU-1001}
  - name: a person is within reach
    turns: [I want to talk to a human, {person: wang, text: I will count them now.}]
    expect: {calls: [], handoff: support, says: count them now}

  # No workflow fits these, so they are skipped until a model is configured.
  - name: the model looks one item up
    model: required
    turns: Are we short of SKU-1001?
    expect: {calls: {tool: stock_lookup, arguments: {sku: SKU-1001}}, may_call: low_stock, never: restock}
  - name: the model lists what is short
    model: required
    turns: What are we short of?
    expect: {calls: low_stock, says: SKU-1001}
