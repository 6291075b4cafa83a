package usage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const (
	// sampleSize keeps the cost of the answer times and links flat, however busy the workspace is.
	sampleSize   = 5000
	defaultRange = "7d"
	day          = 24 * time.Hour
)

// chartRange is the time that a chart covers, in periods of equal length.
type chartRange struct {
	periods      int
	periodLength time.Duration
}

var chartRanges = map[string]chartRange{
	"24h": {periods: 24, periodLength: time.Hour},
	"7d":  {periods: 7, periodLength: day},
	"30d": {periods: 30, periodLength: day},
}

// bounds returns the start of each period, and then the end of the last one, which contains now.
func (r chartRange) bounds(now time.Time) []time.Time {
	end := now.Truncate(r.periodLength).Add(r.periodLength)
	var bounds []time.Time
	for periodsLeft := r.periods; periodsLeft >= 0; periodsLeft-- {
		bounds = append(bounds, end.Add(-time.Duration(periodsLeft)*r.periodLength))
	}
	return bounds
}

// GetActivity returns the figures behind the charts of the caller's workspace.
func (s *Server) GetActivity(
	ctx context.Context, req *tasksv1.GetActivityRequest,
) (*tasksv1.GetActivityResponse, error) {
	var check input.Check
	rangeName := check.OneOf("range", cmp.Or(req.GetRange(), defaultRange), "24h", "7d", "30d")
	if err := check.Err(); err != nil {
		return nil, err
	}
	workspaceID := principal.From(ctx).GetWorkspaceId()
	bounds := chartRanges[rangeName].bounds(s.Now())

	counts, err := s.Store.ByIndex.CountByHour(ctx, store.CountByHourParams{
		WorkspaceID: workspaceID,
		Since:       bounds[0],
		Statuses:    task.Statuses,
	})
	if err != nil {
		return nil, fmt.Errorf("count tasks by the hour: %w", err)
	}
	sample, err := s.Store.SampleActivity(ctx, store.SampleActivityParams{
		WorkspaceID: workspaceID,
		Since:       bounds[0],
		Statuses:    task.Statuses,
		MaxRows:     sampleSize,
	})
	if err != nil {
		return nil, fmt.Errorf("sample the newest tasks: %w", err)
	}

	seconds := sortedAnswerSeconds(sample)
	links := busiestLinks(sample)
	senders, recipients := totalsOf(links, sample)
	return &tasksv1.GetActivityResponse{
		Range:               rangeName,
		Periods:             periodsOf(bounds, counts),
		Sampled:             int32(len(sample)),
		Links:               links,
		Senders:             senders,
		Recipients:          recipients,
		MedianAnswerSeconds: percentile(seconds, 50),
		P90AnswerSeconds:    percentile(seconds, 90),
		AnswerTimes:         histogram(seconds),
	}, nil
}

// periodsOf sorts the counts into the periods that lie between the bounds.
func periodsOf(bounds []time.Time, counts []store.CountByHourRow) []*tasksv1.Period {
	var periods []*tasksv1.Period
	for _, start := range bounds[:len(bounds)-1] {
		periods = append(periods, &tasksv1.Period{Start: timestamppb.New(start)})
	}
	for _, count := range counts {
		next := slices.IndexFunc(bounds, count.Start.Before)
		if next < 1 {
			continue // A clock that is ahead has dated these after the last period.
		}
		period := periods[next-1]
		switch count.Status {
		case task.Done:
			period.Done += count.Tasks
		case task.Failed:
			period.Failed += count.Tasks
		default:
			period.Unfinished += count.Tasks
		}
	}
	return periods
}
