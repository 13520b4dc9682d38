# With no stubs, the reads are really made, so a field that the warehouse renames fails here.
cases:
  - name: the warehouse keeps its contracts
    turns: [Stock of SKU-1002, Low stock]
    expect: {calls: [stock_lookup, low_stock], says: "手冲咖啡壶"}
