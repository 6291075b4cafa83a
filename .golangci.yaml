version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wrapcheck
  settings:
    depguard:
      rules:
        shared-code-imports-no-service:
          files: ["**/pkg/**"]
          deny:
            - pkg: github.com/replyslip-go/replyslip/services
              desc: shared code imports no service
        public-client-stands-alone:
          files: ["**/client/*.go", "!**/cmd/replyslip/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/google/jsonschema-go]
        gateway-has-no-database:
          files: ["**/services/gateway/**"]
          deny:
            - pkg: github.com/jackc/pgx
              desc: the gateway reaches data only through gRPC
        task-rules-are-pure:
          files: ["**/services/tasks/internal/task/**"]
          deny:
            - pkg: github.com/jackc/pgx
              desc: the rules know no storage
            - pkg: github.com/replyslip-go/replyslip/services/tasks/internal/store
              desc: the rules know no storage
            - pkg: github.com/replyslip-go/replyslip/pkg/postgres
              desc: the rules know no storage
            - pkg: github.com/replyslip-go/replyslip/pkg/gen
              desc: the rules know no protos
            - pkg: google.golang.org
              desc: the rules know no protos and no gRPC
        operations-know-no-transport:
          files: ["**/services/gateway/internal/operation/**"]
          deny:
            - pkg: net/http
              desc: HTTP belongs to the adapters
            - pkg: github.com/modelcontextprotocol
              desc: MCP belongs to its adapter
            - pkg: github.com/grpc-ecosystem/grpc-gateway
              desc: REST belongs to its adapter
        dashboard-calls-operations:
          files: ["**/services/gateway/internal/dashboard/**"]
          deny:
            - pkg: github.com/replyslip-go/replyslip/services/gateway/internal/rest
              desc: adapters call operations, never each other
            - pkg: github.com/replyslip-go/replyslip/services/gateway/internal/tools
              desc: adapters call operations, never each other
    lll:
      line-length: 120
      tab-width: 4
    wrapcheck:
      # These make an error, or give one that already says all there is to say.
      extra-ignore-sigs:
        - pkg/fault.
        - input.Check).Err(
        - input.Refuse(
        - (context.Context).Err(
        - context.Cause(
        - errgroup.Group).Wait(
        - pause.For(
        - client.RetryWhileAway
        - func cmp.Or[
        # The service that fails logs the cause under the method's name.
        - ServiceClient).
        # These name their step, unlike the queries that sqlc generates beside them.
        - store.Queries).Load
        - store.Queries).ReadableFiles(
        - store.Queries).PutSchedule
        - store.Queries).StopSchedulesOf(
        - store.Store).InTx(
        - store.Queries).Record(
        - auditstore.Table).
        # The errors of package os name their operation and their path.
        - func os.
        - (*os.File).
        - (*os.Root).
        - (io/fs.DirEntry).Info(
        - fs.WalkDir(
      # These refuse in a caller's words, or have named the step that failed.
      ignore-package-globs:
        - "*/services/tasks/internal/{task,validation,commit,send,steps,pools,read,unread,wait}"
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: exported
          disabled: true
    testifylint:
      disable: [require-error, float-compare]
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be split.
      - linters: [lll]
        source: '`[a-z]+:".*"`'
      - linters: [wrapcheck]
        path: _test\.go$
      # The CLI prints an error whole, and our own packages word theirs for the person who reads it.
      - linters: [wrapcheck]
        path: cmd/replyslip/
        text: 'sig: func \(?\*?github\.com/replyslip-go/replyslip/'

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
