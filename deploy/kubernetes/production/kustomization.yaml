# Change the images, the host name (here and in route.yaml), the route's Gateway and the proxies' range.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: replyslip

resources:
  - namespace.yaml
  - ../base
  # In a cluster without the Gateway API, name ingress.yaml here instead.
  - route.yaml
  - autoscalers.yaml

images:
  - {name: replyslip-setup, newName: images.example.com/replyslip-setup, newTag: 0.2.0}
  - {name: replyslip-auth, newName: images.example.com/replyslip-auth, newTag: 0.2.0}
  - {name: replyslip-tasks, newName: images.example.com/replyslip-tasks, newTag: 0.2.0}
  - {name: replyslip-dispatcher, newName: images.example.com/replyslip-dispatcher, newTag: 0.2.0}
  - {name: replyslip-gateway, newName: images.example.com/replyslip-gateway, newTag: 0.2.0}

# The other two have autoscalers, which a count here would reset at each apply.
replicas:
  - {name: replyslip-auth, count: 2}
  - {name: replyslip-tasks, count: 2}

configMapGenerator:
  - name: replyslip
    behavior: merge
    literals:
      - REPLYSLIP_URL=https://relay.example.com
      # The addresses of the pods that proxy for the Gateway or the Ingress.
      - REPLYSLIP_TRUSTED_PROXIES=10.0.0.0/8
      # With an https URL, clients can connect by OAuth. 0 leaves them only agent keys.
      - REPLYSLIP_OAUTH=1
      # The largest file. Keep the proxy's limit on bodies above it, as in ingress.yaml.
      - REPLYSLIP_MAX_FILE_BYTES=104857600
      # Files go to Postgres, unless the Secret replyslip-tasks has REPLYSLIP_FILES_URL.
      # For single sign-on. REPLYSLIP_OIDC_CLIENT_SECRET goes into the Secret replyslip-auth.
      # - REPLYSLIP_OIDC_ISSUER=https://login.example.com
      # - REPLYSLIP_OIDC_CLIENT_ID=replyslip
      # - REPLYSLIP_SIGN_IN=oidc
