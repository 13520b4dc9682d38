server: {host: 127.0.0.1, port: 8080, api_token: "${API_TOKEN}"}
store: sqlite:///data/replyline.db
locale: zh-CN
timezone: Asia/Shanghai

models:
  default:
    base_url: http://127.0.0.1:9/v1
    api_key: "${MODEL_KEY}"
    model: qwen-plus

channels:
  wecom:
    type: wecom_app
    agent: shop
    corp_id: ww0000example
    agent_id: 1000002
    secret: "${WECOM_SECRET}"
    token: t
    encoding_aes_key: "${WECOM_AES_KEY}"

people:
  li: {name: 李经理, teams: [finance], addresses: ["wecom:li"]}
  wang: {name: 小王, teams: [support], addresses: ["wecom:wang"]}

tools:
  refund:
    access: approve
    approval: {by: finance}
    http: {method: POST, url: "http://127.0.0.1:9/refunds"}
    input:
      type: object
      properties: {amount: {type: number}}

agents:
  shop:
    tools: [refund]
    escalation: {to: support}
