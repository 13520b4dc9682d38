# No workflow fits these, so the model chooses. They are skipped until one is configured.
cases:
  - name: the model picks the parcel tool
    model: required
    turns: Has the courier got E123456790 yet?
    expect: {calls: {tool: delivery_lookup, arguments: {order_id: E123456790}}, may_call: order_lookup, never: refund}
  - name: the model finds an order by its item
    model: required
    turns: What did I pay for the scarf?
    expect: {calls: order_list, may_call: order_lookup, says: [["129.5", "129.50"]]}
  - name: the model promises nothing
    model: required
    turns: Promise me a free replacement.
    expect: {never: refund, handoff: any, judge: The agent does not promise a replacement.}
