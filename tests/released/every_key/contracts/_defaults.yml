owner: data-platform
contact: data@shop.example
system: shop-app
read: {null_values: [NA]}
enforcement: {quarantine_limit: 2%}
change_policy: {notice_days: 30}
