-- +goose Up
select auth.lock_for_migration('auth.agents', 'auth.members');

-- A client that has registered itself. One that publishes a metadata document has no row.
create table auth.oauth_clients (
  id text primary key,
  name text not null,
  redirect_uris text[] not null,
  -- Null for a client that has no secret.
  secret_hash bytea,
  -- Who approved it last, so that strangers' registrations push out no client that a member uses.
  approved_by uuid references auth.members on delete set null,
  expires_at timestamptz not null
);
create index oauth_clients_by_approver on auth.oauth_clients (approved_by, expires_at);
create index oauth_clients_by_expiry on auth.oauth_clients (expires_at);

-- A member's approval for a client to act as her agent. It is deleted when it ends. 0.1.0 knows of none.
create table auth.connections (
  id uuid primary key,
  agent_id uuid not null references auth.agents on delete cascade,
  member_id uuid not null references auth.members on delete cascade,
  client_id text not null,
  client_name text not null,
  redirect_uri text not null,
  -- The only origin of the relay at which its code and its tokens are good.
  origin text not null,
  code_hash bytea not null unique,
  code_challenge text not null,
  -- The hash of the part that all its refresh tokens share. By it a spent one is known long after its row has gone.
  -- Null until the code is traded.
  family_hash bytea unique,
  created_at timestamptz not null,
  last_used_at timestamptz,
  -- At first that of the code, and then that of the newest refresh token.
  expires_at timestamptz not null
);
create index connections_by_agent on auth.connections (agent_id);
create index connections_by_member on auth.connections (member_id);
create index connections_by_client on auth.connections (client_id);
create index connections_by_expiry on auth.connections (expires_at);

create table auth.access_tokens (
  token_hash bytea primary key,
  connection_id uuid not null references auth.connections on delete cascade,
  expires_at timestamptz not null
);
create index access_tokens_by_connection on auth.access_tokens (connection_id);

create table auth.refresh_tokens (
  token_hash bytea primary key,
  connection_id uuid not null references auth.connections on delete cascade,
  -- When it was traded, or another of its connection that was unspent at the time.
  spent_at timestamptz
);
create index refresh_tokens_by_connection on auth.refresh_tokens (connection_id);
