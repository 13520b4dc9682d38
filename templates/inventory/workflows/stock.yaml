description: Say how many of an item there are.
triggers: [库存, 还有多少, 还剩, 有货, stock, how many]
steps:
  item:
    ask: "请问是哪个货号？例如 SKU-1001。"
    pattern: '(?i)(?<![a-z0-9])SKU-[0-9]{4}(?![0-9])'
    on_success: lookup
  lookup:
    tool: stock_lookup
    params: {sku: $steps.item.output.value}
    on_success: answer
    on_failure: is_unknown
  is_unknown:                         # any other failure goes to a person
    condition: steps.lookup.error == "refused"
    on_success: not_found
  not_found:
    say: "没有货号 {{ steps.item.output.value }}。"
  answer:
    say: |
      {% set item = steps.lookup.output %}
      {{ item.sku }} {{ item.name }}：现有 {{ item.on_hand }}，在途 {{ item.on_order }}，安全库存 {{ item.minimum }}
