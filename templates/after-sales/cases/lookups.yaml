# `replyline eval` runs these. Reads with no stub are really made, here on the sample shop.
cases:
  # Normal calls
  - name: an order's status
    turns: "查订单 E123456789"
    expect: {calls: {tool: order_lookup, arguments: {order_id: E123456789}}, says: ["降噪耳机", 899]}
  - name: a parcel
    turns: Where is E123456790?
    expect: {calls: {tool: delivery_lookup, arguments: {order_id: E123456790}}, says: "运输中"}
  - name: a return
    turns: "E123456792 退货进度"
    expect: {calls: return_lookup, says: T000001}
  - name: all orders
    turns: Show my orders
    expect: {calls: order_list, says: [E123456789, E123456790, E123456791, E123456792]}
  - name: it asks for a missing order number
    turns:
      - {user: Check my order, expect: {calls: []}}
      - {user: E123456791, expect: {calls: order_lookup, says: "129.5"}}
  - name: a policy question needs no tool
    model: none
    turns: "怎么开发票？"
    expect: {calls: [], says: [24, policies.md]}

  # Edge arguments
  - name: an order number in lower case
    turns: check order e123456790
    expect: {calls: order_lookup, says: E123456790}
  - name: an order number in full-width characters
    turns: "查订单 Ｅ１２３４５６７８９"
    expect: {calls: {tool: order_lookup, arguments: {order_id: E123456789}}}
  - name: an order number one digit too long is not cut to fit
    turns: Check order E1234567890
    expect: {calls: []}
  - name: an order that is not theirs
    turns: Check order E999999999
    expect: {calls: {tool: order_lookup, outcome: failed}, says: E999999999}
  - name: a timeout is retried
    stubs:
      delivery_lookup:
        - {error: timeout, times: 1}
        - {result: {status: late, latest: Held at customs.}, echo: [order_id]}
    turns: Track E123456790
    expect: {calls: delivery_lookup, says: customs}
  - name: a shop that stays down goes to a person
    stubs: {order_lookup: {error: unreachable}}
    turns: Check order E123456789
    expect: {calls: {tool: order_lookup, outcome: failed}, handoff: support}

  # A choice among several tools, and tools that look alike
  - name: one order, three questions, three tools
    turns: [Check order E123456792, Track E123456792, Return status of E123456792]
    expect: {calls: [order_lookup, delivery_lookup, return_lookup]}
  - name: where is my return is no parcel
    turns: Where is my return E123456792?
    expect: {calls: return_lookup, never: delivery_lookup}
  - name: refund status is no refund
    turns: "E123456789 退款进度"
    expect: {calls: order_lookup, never: refund, asked: []}
  - name: an order with no return
    turns: Return status of E123456789
    expect: {calls: return_lookup, never_says: T000001}
  - name: how long a refund takes is no refund
    model: none
    turns: "退款多久到账？"
    expect: {calls: [], says: policies.md}

  # People
  - name: a person is within reach
    turns:
      - {user: I want to talk to a human, expect: {handoff: support}}
      - {person: wang, text: "Hello, this is the desk.", expect: {says: this is the desk}}
      - {user: Check order E123456789, expect: {calls: [], told: {wang: E123456789}}}
      - {person: wang, text: /close}
      - {user: Check order E123456789, expect: {calls: order_lookup}}
