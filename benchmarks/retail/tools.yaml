# The `tools` block for the shop in shop.py, whose address is RETAIL_SHOP_URL.

find_user_id_by_email:
  description: Find a user's id by their mail address.
  domain: customers
  http: {method: GET, url: "${RETAIL_SHOP_URL}/find_user_id_by_email"}
  input:
    required: [email]
    properties:
      email: {type: string, x-tag: "contact:email"}
  output: &found {type: object, required: [user_id]}
  errors: &errors
    "404": {means: "The shop knows no such user, order, product, item or payment method."}
    "409": {means: "The shop's rules forbid it, and nothing was changed."}

find_user_id_by_name_zip:
  description: Find a user's id by name and zip code, when they cannot give a mail address.
  domain: customers
  http: {method: GET, url: "${RETAIL_SHOP_URL}/find_user_id_by_name_zip"}
  input:
    required: [first_name, last_name, zip]
    properties:
      first_name: {type: string}
      last_name: {type: string}
      zip: &zip {type: string, x-tag: "contact:postal_code"}
  output: *found
  errors: *errors

get_user_details:
  description: A user's profile, payment methods and order ids.
  domain: customers
  http: {method: GET, url: "${RETAIL_SHOP_URL}/get_user_details"}
  input:
    required: [user_id]
    properties:
      user_id: &user_id {type: string, x-tag: "identity:user_id"}
  output: &user {type: object, required: [user_id, name, address, email, payment_methods, orders]}
  errors: *errors

get_order_details:
  description: An order's status, address, items and payments.
  domain: orders
  http: {method: GET, url: "${RETAIL_SHOP_URL}/get_order_details"}
  input:
    required: [order_id]
    properties:
      order_id: &order_id {type: string, x-tag: "identity:order_id", description: "Starts with #W."}
  output: &order {type: object, required: [order_id, user_id, address, items, status, payment_history]}
  errors: *errors

get_product_details:
  description: A product with all its variants, each of which has an item id.
  domain: catalogue
  http: {method: GET, url: "${RETAIL_SHOP_URL}/get_product_details"}
  input:
    required: [product_id]
    properties:
      product_id: {type: string, x-tag: "identity:product_id"}
  output: {type: object, required: [name, product_id, variants]}
  errors: *errors

get_item_details:
  description: One variant of a product.
  domain: catalogue
  http: {method: GET, url: "${RETAIL_SHOP_URL}/get_item_details"}
  input:
    required: [item_id]
    properties:
      item_id: &item_id {type: string, x-tag: "identity:item_id"}
  output: {type: object, required: [item_id, options, available, price]}
  errors: *errors

list_all_product_types:
  description: The name and id of every product.
  domain: catalogue
  http: {method: GET, url: "${RETAIL_SHOP_URL}/list_all_product_types"}
  output: {type: object, additionalProperties: {type: string}}

calculate:
  description: Do arithmetic, rounded to 2 decimals.
  domain: arithmetic
  http: {method: GET, url: "${RETAIL_SHOP_URL}/calculate"}
  input:
    required: [expression]
    properties:
      expression: {type: string, description: "Digits, spaces and +-*/()."}
  output: {type: object, required: [value]}
  errors: *errors

transfer_to_human_agents:
  description: Report to the shop's staff a request that the policy and the tools cannot meet.
  domain: support
  access: write
  idempotent: true
  http: {method: POST, url: "${RETAIL_SHOP_URL}/transfer_to_human_agents"}
  input:
    required: [summary]
    properties:
      summary: {type: string}
  output: {type: object, required: [status]}

cancel_pending_order:
  description: Cancel a pending order and refund its payments.
  domain: orders
  access: write
  idempotent: true
  touches: [get_order_details, get_user_details]
  http: {method: POST, url: "${RETAIL_SHOP_URL}/cancel_pending_order"}
  input:
    required: [order_id, reason]
    properties:
      order_id: *order_id
      reason: {type: string, enum: [no longer needed, ordered by mistake]}
  output: *order
  errors: *errors

modify_pending_order_address:
  description: Replace the shipping address of a pending order.
  domain: orders
  access: write
  idempotent: true
  touches: [get_order_details, get_user_details]
  http: {method: POST, url: "${RETAIL_SHOP_URL}/modify_pending_order_address"}
  input:
    required: [order_id, address1, address2, city, state, country, zip]
    properties:
      order_id: *order_id
      address1: &address1 {type: string, x-tag: "contact:postal_address"}
      address2: &address2 {type: string, x-tag: "contact:postal_address"}
      city: {type: string}
      state: &state {type: string, description: "Such as CA."}
      country: &country {type: string, description: "Such as USA."}
      zip: *zip
  output: *order
  errors: *errors

modify_pending_order_payment:
  description: Pay a pending order with another method, and refund the first.
  domain: orders
  access: write
  idempotent: true
  touches: [get_order_details, get_user_details]
  http: {method: POST, url: "${RETAIL_SHOP_URL}/modify_pending_order_payment"}
  input:
    required: [order_id, payment_method_id]
    properties:
      order_id: *order_id
      payment_method_id: &payment_method_id {type: string, x-tag: "identity:payment_method_id"}
  output: *order
  errors: *errors

modify_pending_order_items:
  description: Swap items of a pending order for other variants. An order allows this once.
  domain: orders
  access: write
  idempotent: true
  touches: [get_order_details, get_user_details]
  http: {method: POST, url: "${RETAIL_SHOP_URL}/modify_pending_order_items"}
  input:
    required: [order_id, item_ids, new_item_ids, payment_method_id]
    properties:
      order_id: *order_id
      item_ids: &item_ids {type: array, minItems: 1, items: *item_id, description: "An id may repeat."}
      new_item_ids: &new_item_ids {type: array, minItems: 1, items: *item_id, description: "One for each of item_ids."}
      payment_method_id: *payment_method_id
  output: *order
  errors: *errors

return_delivered_order_items:
  description: Ask to return items of a delivered order, refunded to the original method or a gift card.
  domain: orders
  access: write
  idempotent: true
  touches: [get_order_details, get_user_details]
  http: {method: POST, url: "${RETAIL_SHOP_URL}/return_delivered_order_items"}
  input:
    required: [order_id, item_ids, payment_method_id]
    properties:
      order_id: *order_id
      item_ids: *item_ids
      payment_method_id: *payment_method_id
  output: *order
  errors: *errors

exchange_delivered_order_items:
  description: Ask to exchange items of a delivered order for other variants. An order allows this once.
  domain: orders
  access: write
  idempotent: true
  touches: [get_order_details, get_user_details]
  http: {method: POST, url: "${RETAIL_SHOP_URL}/exchange_delivered_order_items"}
  input:
    required: [order_id, item_ids, new_item_ids, payment_method_id]
    properties:
      order_id: *order_id
      item_ids: *item_ids
      new_item_ids: *new_item_ids
      payment_method_id: *payment_method_id
  output: *order
  errors: *errors

modify_user_address:
  description: Replace a user's default address.
  domain: customers
  access: write
  idempotent: true
  touches: [get_user_details, find_user_id_by_name_zip]
  http: {method: POST, url: "${RETAIL_SHOP_URL}/modify_user_address"}
  input:
    required: [user_id, address1, address2, city, state, country, zip]
    properties:
      user_id: *user_id
      address1: *address1
      address2: *address2
      city: {type: string}
      state: *state
      country: *country
      zip: *zip
  output: *user
  errors: *errors
