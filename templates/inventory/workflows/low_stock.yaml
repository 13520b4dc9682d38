description: List the items that are running low.
triggers: [低库存, 库存预警, 哪些缺货, 哪些要补货, low stock, running low]
steps:
  list:
    tool: low_stock
    on_success: answer
  answer:
    say: |
      {% if steps.list.output.items %}以下货品低于安全库存：{% else %}没有货品低于安全库存。{% endif %}
      {%- for item in steps.list.output.items %}
      · {{ item.sku }} {{ item.name }}：现有 {{ item.on_hand }}，在途 {{ item.on_order }}，安全库存 {{ item.minimum }}
      {%- endfor %}
