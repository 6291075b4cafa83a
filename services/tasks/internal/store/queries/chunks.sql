-- name: InsertChunk :exec
-- This commits without waiting for the disk. InsertLastChunk waits for them all.
insert into tasks.file_chunks (store_key, start, data)
select @store_key::uuid, @start::bigint, @data::bytea
where set_config('synchronous_commit', 'off', true) = 'off';

-- name: InsertLastChunk :execrows
-- It inserts nothing if a crash of Postgres has lost an earlier chunk. The sum reads no chunk's bytes.
insert into tasks.file_chunks (store_key, start, data)
select @store_key::uuid, @start::bigint, @data::bytea
where @start::bigint = (
  select coalesce(sum(octet_length(c.data)), 0) from tasks.file_chunks c where c.store_key = @store_key::uuid);

-- name: ReadChunk :one
-- Gives bytes from a place in the file, up to the end of the chunk that it lies in.
select substr(c.data, (sqlc.arg(place)::bigint - c.start + 1)::integer, @max_bytes::integer)::bytea
from tasks.file_chunks c
where c.store_key = @store_key::uuid and c.start = (
  select max(earlier.start) from tasks.file_chunks earlier
  where earlier.store_key = @store_key::uuid and earlier.start <= @place::bigint);

-- name: DeleteChunks :execrows
-- The lock passes over the chunks that another replica deletes, so fewer than max_rows means that none is left.
delete from tasks.file_chunks d where d.store_key = @store_key::uuid and d.start = any(array(
  select c.start from tasks.file_chunks c where c.store_key = @store_key::uuid
  order by c.start limit @max_rows::integer for update));
