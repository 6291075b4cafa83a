# For a cluster without the Gateway API. The class and annotations are those of ingress-nginx, which is retired.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: replyslip
  annotations:
    # A wait is silent for up to 50 s, and events must pass as they come. Another controller needs the same in its own terms.
    # These two bound a silence, and not a whole request, so a long transfer needs no more.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    # Keep this above REPLYSLIP_MAX_FILE_BYTES. It also bounds all the files of one form in the dashboard.
    nginx.ingress.kubernetes.io/proxy-body-size: 128m
    # An upload must pass as it comes, so that the relay can refuse it before the proxy has stored it all.
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
spec:
  ingressClassName: nginx
  tls:
    - hosts: [relay.example.com]
      secretName: replyslip-ingress-tls
  rules:
    - host: relay.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: replyslip-gateway
                port: {name: http}
