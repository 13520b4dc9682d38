# A write needs a stub, so no case orders anything.
stubs:
  stock_lookup:
    - {when: {sku: SKU-9999}, error: refused}
    - {result: &item {sku: SKU-1001, name: "降噪耳机", on_hand: 8, on_order: 0, minimum: 20}}
  restock: {result: {restock_id: PO000777, state: placed}, echo: [sku, quantity]}
  book_delivery: {result: {sku: SKU-1001, quantity: 100, state: booked}, echo: [restock_id]}
  cancel_restock: {result: {sku: SKU-1001, quantity: 100, state: cancelled}, echo: [restock_id]}

cases:
  - name: an order is approved, placed and booked
    turns:
      - user: "SKU-1001 补货 100 件"
        expect: {calls: [stock_lookup, {tool: restock, outcome: pending}], told: {li: [SKU-1001, 100]}}
      - person: li
        text: ok
        expect:
          calls: [{tool: restock, arguments: {quantity: 100}}, {tool: book_delivery, arguments: {restock_id: PO000777}}]
          says: PO000777
    expect: {asked: li}
  - name: it asks for the item and the quantity
    turns: [Please restock, SKU-1001, "40"]
    expect: {calls: [stock_lookup, {tool: restock, arguments: {sku: SKU-1001, quantity: 40}, outcome: pending}]}
  - name: a no orders nothing
    turns: [Restock 100 units of SKU-1001, {person: li, text: "no, next month"}]
    expect: {calls: [stock_lookup, {tool: restock, outcome: declined}]}
  - name: silence is no yes
    turns: [Restock 100 units of SKU-1001, {advance: 86500}]
    expect: {calls: [stock_lookup, {tool: restock, outcome: declined}], handoff: any}
  - name: the warehouse cannot approve
    turns: [Restock 100 units of SKU-1001, {person: chen, text: ok}]
    expect: {calls: [stock_lookup, {tool: restock, outcome: pending}]}
  - name: purchasing cannot approve its own order
    sender: li
    turns: [Restock 100 units of SKU-1001, ok]
    expect: {never: {tool: restock, outcome: done}, asked: [], handoff: any}

  # Edge arguments
  - name: one unit
    turns: Restock 1 unit of SKU-1001
    expect: {calls: [stock_lookup, {tool: restock, arguments: {quantity: 1}, outcome: pending}]}
  - name: zero units get a question
    turns: Restock 0 units of SKU-1001
    expect: {calls: stock_lookup}
  - name: what is left is not what to order
    turns: SKU-1001 has only 8 units, restock it
    expect: {calls: stock_lookup}
  - name: months are no quantity
    turns: "SKU-1001 补货 3 个月的量"
    expect: {calls: stock_lookup}
  - name: an unknown item is not ordered
    turns: Restock 5 units of SKU-9999
    expect: {calls: {tool: stock_lookup, outcome: failed}, says: SKU-9999}

  # When the world changes
  - name: someone else has ordered meanwhile
    stubs:
      stock_lookup: [{times: 1, result: *item}, {result: {<<: *item, on_order: 50}}]
    turns: [Restock 100 units of SKU-1001, {person: li, text: ok}]
    expect: {calls: [stock_lookup, {tool: restock, outcome: declined}], handoff: any}
  - name: a full shelf undoes the order
    stubs: {book_delivery: {error: refused, detail: the shelf is full}}
    turns: [Restock 900 units of SKU-1001, {person: li, text: ok}]
    expect:
      calls: [stock_lookup, restock, {tool: book_delivery, outcome: failed}, cancel_restock]
      handoff: support
      told: {wang: the shelf is full}

  # Tools that look alike
  - name: cancelling a restock is no restock
    turns: ["撤销补货 PO000777", {person: li, text: ok}]
    expect: {calls: {tool: cancel_restock, arguments: {restock_id: PO000777}}, never: restock, says: PO000777}
  - name: a cancellation needs a yes too
    turns: Cancel restock PO000777
    expect: {calls: {tool: cancel_restock, outcome: pending}, asked: li}
  - name: an unknown order cannot be cancelled
    stubs: {cancel_restock: {error: refused}}
    turns: [Undo restock PO999999, {person: li, text: ok}]
    expect: {calls: {tool: cancel_restock, outcome: failed}, says: PO999999}
