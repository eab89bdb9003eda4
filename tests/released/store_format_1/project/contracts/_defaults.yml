owner: a-team
system: shop-app
enforcement: {quarantine_limit: 100%}
