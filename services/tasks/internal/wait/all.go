package wait

import (
	"context"
	"fmt"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// lookAtAll finds every task and message that the agent has not read.
func (s Service) lookAtAll(ctx context.Context, req Request) (Outcome, error) {
	reader := req.Call.Reader
	outstanding, err := s.Store.Looks.GetOutstanding(ctx, store.GetOutstandingParams{
		AgentID:       reader.ID,
		Pools:         reader.Pools,
		AcceptsFrom:   reader.AcceptsFrom,
		AfterTime:     req.After.CreatedAt,
		AfterID:       req.After.ID,
		MaxRows:       paging.MaxItems + 1,
		Unfinished:    task.Unfinished,
		MaxUnfinished: paging.MaxItems,
	})
	if err != nil {
		return Outcome{}, fmt.Errorf("list what an agent has not read: %w", err)
	}

	outcome := Outcome{Pending: outstanding.UnfinishedIds, More: len(outstanding.UnreadIds) > paging.MaxItems}
	unreadIDs := outstanding.UnreadIds[:min(len(outstanding.UnreadIds), paging.MaxItems)]
	news, err := s.loadNews(ctx, req, unreadIDs, outstanding.MessageIds)
	if err != nil {
		return Outcome{}, err
	}
	outcome.setNews(news)
	return outcome, nil
}

// loadNews reads the items, and keeps their order. It leaves out those that the agent can no longer read, and the
// messages that could not fit the page.
func (s Service) loadNews(ctx context.Context, req Request, itemIDs, areMessages []string) ([]News, error) {
	var taskIDs, messageIDs []string
	for _, id := range itemIDs {
		if slices.Contains(areMessages, id) {
			messageIDs = append(messageIDs, id)
		} else {
			taskIDs = append(taskIDs, id)
		}
	}
	tasks, err := s.Store.Shared.LoadTasks(ctx, taskIDs, paging.MaxFieldBytes)
	if err != nil {
		return nil, err
	}
	messages, err := s.Store.LoadMessages(ctx, messageIDs, req.PageBytes)
	if err != nil {
		return nil, err
	}

	byID := map[string]News{}
	for _, found := range tasks {
		// Another member may have claimed a pool's task meanwhile.
		if found.CheckReader(req.Call.Reader) == nil {
			byID[found.ID] = News{Task: &found}
		}
	}
	for _, message := range messages {
		byID[message.ID] = News{Message: &message}
	}
	var news []News
	for _, id := range itemIDs {
		if next, loaded := byID[id]; loaded {
			news = append(news, next)
		}
	}
	return news, nil
}

// setNews completes an outcome. A task that has closed since Pending was read is no longer pending.
func (o *Outcome) setNews(news []News) {
	o.News = news
	o.TimedOut = len(news) == 0
	for _, item := range news {
		if item.Task != nil && item.Task.Closed() {
			o.Pending = slices.DeleteFunc(o.Pending, func(id string) bool { return id == item.Task.ID })
		}
	}
}
