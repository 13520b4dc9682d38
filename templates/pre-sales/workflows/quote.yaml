description: Quote a price for a product, once the sales lead has approved it.
triggers: [报价, 报个价, 询价, 价格, 多少钱, 采购, 订购, 想买, quote, quotation, price, pricing, how much, buy, purchase]
steps:
  profile:                            # an unknown customer goes to a person here
    tool: customer_profile
    on_success: match
  match:
    tool: product_match
    params: {request: $user_input}
    on_success: names_product
  names_product:                      # it asks once
    condition: steps.match.output.score > 0 or steps.product is defined
    on_success: sure
    on_failure: product
  product:
    ask: "请问需要哪款产品？请写明名称和规格，例如 27 寸显示器。"
    on_success: match
  sure:
    condition: steps.match.output.score >= 0.7
    on_success: quantity
    on_failure: unsure
  unsure:
    escalate: "产品匹配度只有 {{ steps.match.output.score }}，请确认客户要什么。"
  quantity:
    ask: "请问 {{ steps.match.output.name }} 需要多少？请回复数量，例如 20。"
    type: number
    # Only a number that is plainly a count. For a range, or two counts, it asks.
    pattern: |
      (?xi)
        (?<![a-z0-9.百千万~到至-]) (?<![0-9],) ([1-9][0-9]{0,5} | [1-9][0-9]{0,2},[0-9]{3}) \s? (?:台|把|件|套|个(?![月工])|units?|pcs|pieces?)
      | (?:数量|quantity|qty) :? \s? ([1-9][0-9]{0,5}) (?![0-9百千万k~到至-] | [,.][0-9])
    answer_pattern: '(?m)^([1-9][0-9]{0,5})[吧。.!]?$'
    on_success: stock
  stock:
    tool: stock_check
    params: {sku: $steps.match.output.sku}
    on_success: draft
  draft:                              # a hook, since a model is shown what tools return and could repeat the price
    preprocess: sales.py:quote_draft
    params: &line
      customer: $steps.profile.output.customer_id
      sku: $steps.match.output.sku
      quantity: $steps.quantity.output.value
    on_success: within_limit
  within_limit:
    condition: steps.draft.output.total <= 50000
    on_success: review
    on_failure: large
  large:
    escalate: "大额询价 {{ steps.draft.output.total }} 元，请亲自跟进。客户还没有看到价格。"
  review:                             # it waits here, across restarts; a no or silence sends no price
    approval:
      by: sales_lead
      question: |
        可以发出这份报价吗？
        {{ steps.profile.output.company }} ({{ steps.profile.output.tier }})
        {{ steps.match.output.sku }} {{ steps.match.output.name }}
        {{ steps.draft.output.quantity }} × ¥{{ steps.draft.output.unit_price }} = ¥{{ steps.draft.output.total }}
        现货数量：{{ steps.stock.output.available }}
    on_success: stock_now
  stock_now:                          # the yes may be a day old
    tool: stock_check
    params: {sku: $steps.match.output.sku}
    on_success: final
  final:
    preprocess: sales.py:quote_draft
    params: *line
    on_success: unchanged
  unchanged:
    condition: steps.final.output == steps.draft.output
    on_success: send
    on_failure: changed
  changed:
    escalate: "审批期间价格变了，报价没有发出。"
  send:
    say: |
      {% set quote, stock = steps.final.output, steps.stock_now.output %}
      感谢询价，报价如下（含税，14 天内有效）：
      {{ steps.match.output.sku }} {{ steps.match.output.name }}
      {{ quote.quantity }} × ¥{{ quote.unit_price }} = ¥{{ quote.total }}
      {% if stock.available >= quote.quantity -%}
      现货充足，可以立即发货。
      {%- else -%}
      现货 {{ stock.available }} 件，其余约 {{ stock.lead_days }} 天到货。
      {%- endif %}
