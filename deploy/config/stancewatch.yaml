# Read by the workers and the page in Compose, and by `stancewatch produce` on the host.
targets:
  - name: Joe Biden
    match: [biden, "@JoeBiden", 拜登]
  - name: Apple
    query: (apple OR iphone OR 苹果) AND NOT (pie OR 苹果汁)

# notify:
#   receivers:
#     desk:
#       url_file: /run/secrets/desk  # deploy/secrets/desk
