package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/riverqueue/river"
)

// wake is a job, and also the body of its webhook.
type wake struct {
	Agent  string `json:"agent"`
	TaskID string `json:"task_id"`
}

func (wake) Kind() string { return "wake" }

var webhooks = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers}}

func postWake(ctx context.Context, job *river.Job[wake]) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, *webhookURL, bytes.NewReader(job.EncodedArgs))
	if err != nil {
		return fmt.Errorf("make the request: %w", err)
	}
	res, err := webhooks.Do(req)
	if err != nil {
		return fmt.Errorf("post the wake: %w", err)
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return fmt.Errorf("the receiver answered %d", res.StatusCode)
	}
	return nil
}
