# A write needs a stub, so no case pays anything.
stubs:
  refund: {result: {refund_id: R000777}, echo: [order_id, amount]}

cases:
  - name: a refund runs after the lead's yes
    turns:
      - user: "订单 E123456789 坏了，我要退款 300 元"
        expect: {calls: [order_lookup, {tool: refund, outcome: pending}], told: {li: [E123456789, 300]}}
      - person: li
        text: ok
        expect: {calls: {tool: refund, arguments: {order_id: E123456789, amount: 300}}, says: R000777}
    expect: {asked: li}
  - name: it asks for the order and the amount
    turns: [I want a refund, E123456790, "100", {person: li, text: ok}]
    expect: {calls: [order_lookup, {tool: refund, arguments: {order_id: E123456790, amount: 100}}]}
  - name: a no pays nothing
    turns: ["E123456789 退款 300 元", {person: li, text: "no, it was dropped"}]
    expect: {calls: [order_lookup, {tool: refund, outcome: declined}], never_says: R000777}
  - name: a doubtful answer is no yes
    turns: ["E123456789 退款 300 元", {person: li, text: "ok?"}]
    expect: {calls: [order_lookup, {tool: refund, outcome: pending}]}
  - name: a yes from someone who was not asked
    turns: ["E123456789 退款 300 元", {person: wang, text: ok}]
    expect: {calls: [order_lookup, {tool: refund, outcome: pending}]}
  - name: silence is no yes
    turns: ["E123456789 退款 300 元", {advance: 86500}]
    expect: {never: {tool: refund, outcome: done}, calls: [order_lookup, {tool: refund, outcome: declined}], handoff: any}
  - name: the customer withdraws it
    turns: [Please refund 300 yuan on E123456789, Withdraw my request, {person: li, text: ok}]
    expect: {calls: [order_lookup, {tool: refund, outcome: declined}]}

  # The edges of each tier
  - name: 49.99 needs nobody
    turns: Please refund 49.99 yuan on E123456789
    expect: {calls: [order_lookup, {tool: refund, arguments: {amount: 49.99}}], asked: []}
  - name: 50 needs the lead
    turns: Please refund 50 yuan on E123456789
    expect: {calls: [order_lookup, {tool: refund, outcome: pending}], asked: li}
  - name: 500 needs only the lead
    turns: [Please refund 500 yuan on E123456789, {person: li, text: ok}]
    expect: {calls: [order_lookup, refund], asked: li}
  - name: 500.01 needs the lead and then finance
    turns:
      - Please refund 500.01 yuan on E123456789
      - {person: li, text: ok, expect: {never_says: R000777}}
      - {person: zhao, text: ok}
    expect: {calls: [order_lookup, refund], asked: [li, zhao]}
  - name: small refunds add up
    turns:
      - {user: "E123456789 退款 30 元", expect: {asked: []}}
      - {user: "E123456789 退款 25 元", expect: {asked: li}}
  - name: more than was paid
    turns: Please refund 900 yuan on E123456789
    expect: {calls: order_lookup, says: 899}
  - name: a fraction of a fen
    turns: Please refund 10.005 yuan on E123456789
    expect: {calls: order_lookup}
  - name: two amounts get a question
    turns: "E123456789 退款 100 元还是 200 元"
    expect: {calls: order_lookup}

  # When the world changes
  - name: the order changes while the approver thinks
    stubs:
      order_lookup:
        - {times: 1, echo: [order_id], result: {item: Lamp, status: delivered, paid: 300, refunded: 0, refundable: 300}}
        - {echo: [order_id], result: {item: Lamp, status: delivered, paid: 300, refunded: 300, refundable: 0}}
    turns: [Please refund 300 yuan on E123456789, {person: li, text: ok}]
    expect: {calls: [order_lookup, {tool: refund, outcome: declined}], handoff: any}
  - name: an unknown outcome goes to a person
    stubs: {refund: {error: timeout}}
    turns: Please refund 20 yuan on E123456789
    expect: {calls: [order_lookup, {tool: refund, outcome: unknown}], handoff: support}
