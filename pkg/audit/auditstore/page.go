package auditstore

import (
	"strings"

	"github.com/replyslip-go/replyslip/pkg/audit"
)

// actorMatches are the ways in which an entry can match the filter by actor. Each has an index.
var actorMatches = []string{
	"actor_id = lower(@actor)",
	"lower(actor_name) = lower(@actor)",
	"maker_id = lower(@actor) and maker_id <> ''",
	"maker_name = lower(@actor) and maker_name <> ''",
	"actor_id = @member_id and @member_id <> ''",
	"maker_id = @member_id and maker_id <> ''",
}

// selectPage lists the workspace's actions with one step through an index for each. It then merges the newest matches
// of those that are wanted.
const selectPage = `
	with recursive actions (name) as (
		select min(action) from {table} where workspace_id = @workspace_id
		union all
		select (select min(action) from {table} where workspace_id = @workspace_id and action > actions.name)
		from actions where name is not null
	), page as (
		select distinct at, id from actions, lateral ({newest}) as newest
		where starts_with(actions.name, @action)
		order by at desc, id desc limit @max_rows
	)
	select id, at, actor_kind, actor_id, actor_name, maker_id, maker_name,
		action, target_kind, target_id, target_name, details, ip
	from {table} where id = any(array(select id from page))
	order by at desc, id desc`

const selectNewest = `(
	select at, id from {table}
	where workspace_id = @workspace_id and action = actions.name and {match} and (at, id) < (@before_time, @before_id)
	order by at desc, id desc limit @max_rows)`

// pageSQL returns a statement that reads no entry which the filters leave out, however few they let through.
func (t Table) pageSQL(query audit.Query) string {
	matches := actorMatches
	if query.Actor == "" {
		matches = []string{"true"}
	}
	var newest []string
	for _, match := range matches {
		newest = append(newest, strings.Replace(selectNewest, "{match}", match, 1))
	}
	sql := strings.Replace(selectPage, "{newest}", strings.Join(newest, " union all "), 1)
	return strings.ReplaceAll(sql, "{table}", t.name())
}
