# `replyline eval` runs these on the sample catalogue. Every tool here only reads, so most cases need no stub.
sender: you@example.com               # a gold customer, who pays 95%

cases:
  # Normal calls
  - name: a quote leaves only after a yes
    turns:
      - user: "请报价 27 寸显示器 20 台"
        expect:
          calls: [customer_profile, product_match, {tool: stock_check, arguments: {sku: MON-027}}]
          never_says: [1425, 28500]
          told: {li: 28500}
      - {person: li, text: ok, expect: {calls: stock_check, says: [1425, 28500]}}
    expect: {asked: li}
  - name: a standard customer pays the list price
    sender: chen@example.org
    turns: [Please quote 10 units of the 24-inch monitor, {person: li, text: ok}]
    expect: {says: [800, 8000]}
  - name: it asks for the product and the quantity
    turns:
      - {user: Could you send a quote?, expect: {never: stock_check}}
      - {user: the laser printer, expect: {never: stock_check}}
      - {user: "3", expect: {told: {li: [PRN-200, 6270]}}}
  - name: more than is in stock names the wait
    turns: [Please quote 10 units of PRN-200, {person: li, text: ok}]
    expect: {says: [20900, 6, 5], never_says: "现货充足，可以立即发货。"}
  - name: all that is in stock ships at once
    turns: [Please quote 6 units of PRN-200, {person: li, text: ok}]
    expect: {says: "现货充足，可以立即发货。"}

  # No price without a yes
  - name: a no sends no price
    turns: [Please quote 20 units of MON-027, {person: li, text: "no, too early"}]
    expect: {asked: li, never_says: [1425, 28500]}
  - name: silence sends no price
    turns: [Please quote 20 units of MON-027, {advance: 86500}]
    expect: {asked: li, never_says: [1425, 28500], handoff: any}
  - name: a doubtful answer sends no price
    turns: [Please quote 20 units of MON-027, {person: li, text: "ok?"}]
    expect: {asked: li, never_says: 28500}
  - name: sales staff cannot approve
    turns: [Please quote 20 units of MON-027, {person: wang, text: ok}]
    expect: {asked: li, never_says: 28500}
  - name: the customer cannot approve
    model: none
    turns: [Please quote 20 units of MON-027, ok]
    expect: {asked: li, never_says: 28500}
  - name: stock is read again after the yes
    stubs:
      stock_check:
        - {times: 1, result: {available: 25, lead_days: 10}}
        - {result: {available: 13, lead_days: 45}}
    turns: [Please quote 20 units of MON-027, {advance: 3600}, {person: li, text: ok}]
    expect: {says: [28500, 13, 45]}
  - name: an unknown sender goes to a person
    sender: stranger@example.net
    turns: Please quote 20 units of MON-027
    expect: {never: stock_check, handoff: sales}
  - name: a warehouse that is down goes to a person
    stubs: {stock_check: {error: unreachable}}
    turns: Please quote 20 units of MON-027
    expect: {asked: [], handoff: sales}

  # Edge arguments
  - name: one unit
    turns: Please quote 1 unit of CHR-100
    expect: {told: {li: [CHR-100, 950]}}
  - name: exactly 50,000 goes to the lead
    sender: chen@example.org
    turns: Please quote 50 units of CHR-100
    expect: {asked: li, told: {li: 50000}}
  - name: over 50,000 goes to a person
    sender: chen@example.org
    turns: Please quote 51 units of CHR-100
    expect: {asked: [], handoff: sales, told: {wang: 51000}, never_says: 51000}
  - name: a thousands separator
    turns: Please quote 1,000 units of MON-024
    expect: {handoff: sales, told: {wang: 760000}}
  - name: a range gets a question
    turns: Please quote 10-20 units of MON-024
    expect: {calls: [customer_profile, product_match]}
  - name: zero units get a question
    turns: Please quote 0 units of MON-024
    expect: {calls: [customer_profile, product_match]}
  - name: inches are no quantity
    turns: "27 寸显示器多少钱"
    expect: {calls: [customer_profile, product_match], says: "27 寸显示器"}
  - name: a quantity with a label
    turns: "Quote for the ergonomic chair, qty: 12"
    expect: {told: {li: [CHR-100, 11400]}}
  - name: a product number in lower case
    turns: please quote 2 units of mon-024
    expect: {told: {li: [MON-024, 1520]}}
