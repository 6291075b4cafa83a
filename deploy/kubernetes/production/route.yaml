# Needs Gateway API 1.2 or newer. ingress.yaml is for a cluster without it.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: replyslip
spec:
  # The HTTPS listener of your cluster's Gateway. It must allow routes from this namespace.
  parentRefs:
    - {namespace: gateway, name: public, sectionName: https}
  hostnames: [relay.example.com]
  rules:
    - backendRefs:
        - {name: replyslip-gateway, port: 3000}
      # A wait is silent for up to 50 s, a stream of events stays open, and a file can take minutes.
      # Envoy's default would end each after 15 s. A route cannot set the limit on bodies: that is your Gateway's.
      timeouts: {request: 0s}
