# Nothing comes in but what the policies below allow. Going out is left open:
# Postgres, an object store, mail, the sign-in provider and webhooks can be anywhere.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: replyslip-closed
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: replyslip}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: replyslip-from-gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: replyslip}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: gateway}
      ports: [{port: grpc}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: replyslip-to-auth
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: auth}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: tasks}
        - podSelector:
            matchLabels: {app.kubernetes.io/component: dispatcher}
      ports: [{port: grpc}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: replyslip-from-ingress
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {replyslip/ingress: "true"}
      ports: [{port: http}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: replyslip-from-monitoring
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: replyslip}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {replyslip/monitoring: "true"}
      ports: [{port: metrics}]
