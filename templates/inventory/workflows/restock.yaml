description: Order more of an item, once purchasing has approved.
triggers: [补货, 进货, 订货, restock, reorder, order more]
steps:
  item:
    ask: "请问是哪个货号？例如 SKU-1001。"
    pattern: '(?i)(?<![a-z0-9])SKU-[0-9]{4}(?![0-9])'
    on_success: lookup
  lookup:
    tool: stock_lookup
    params: {sku: $steps.item.output.value}
    on_success: quantity
    on_failure: is_unknown
  is_unknown:                         # any other failure goes to a person
    condition: steps.lookup.error == "refused"
    on_success: not_found
  not_found:
    say: "没有货号 {{ steps.item.output.value }}。"
  quantity:
    ask: "{{ steps.lookup.output.name }}现有 {{ steps.lookup.output.on_hand }} 件。请问要补多少？"
    type: number
    # Only a count that follows the request. In "only 8 left, restock it", it asks.
    pattern: |
      (?xi) (?:补货?|进货|订货|restock|reorder) \s? (?:SKU-[0-9]{4} [\s,:]+)? ([1-9][0-9]{0,5})
        (?= \s? (?:件|个(?![月工])|units?|pcs) | \s of \s | [。.!]? $)
    answer_pattern: '^([1-9][0-9]{0,5}) ?(?:件|个|units?|pcs)?[吧。.!]?$'
    on_success: order
  order:                              # it waits here for the approver, across restarts
    tool: restock
    params: {sku: $steps.lookup.output.sku, quantity: $steps.quantity.output.value}
    on_success: book
  book:                               # if this fails, the order is undone and a person takes over
    tool: book_delivery
    params: {restock_id: $steps.order.output.restock_id}
    on_success: done
  done:
    say: "补货单 {{ steps.book.output.restock_id }} 已下单，并已预约入库。"
