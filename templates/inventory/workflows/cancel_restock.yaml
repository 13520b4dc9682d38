description: Cancel a restock order, once purchasing has approved.
triggers: [撤销补货, 取消补货, undo restock, cancel restock, undo the restock, cancel the restock]
steps:
  order:
    ask: "请问是哪张补货单？例如 PO000001。"
    pattern: '(?i)(?<![a-z0-9])PO[0-9]{6}(?![0-9])'
    on_success: cancel
  cancel:
    tool: cancel_restock
    params: {restock_id: $steps.order.output.value}
    on_success: done
    on_failure: is_unknown
  is_unknown:                         # any other failure goes to a person
    condition: steps.cancel.error == "refused"
    on_success: not_found
  not_found:
    say: "没有补货单 {{ steps.order.output.value }}。"
  done:
    say: "补货单 {{ steps.cancel.output.restock_id }} 已撤销。"
