description: List the products on sale.
triggers: [产品目录, 哪些产品, catalogue, catalog, product list]
steps:
  list:
    tool: product_list
    on_success: answer
  answer:
    say: |
      我们的产品：
      {%- for product in steps.list.output.products %}
      · {{ product.sku }} {{ product.name }}
      {%- endfor %}
