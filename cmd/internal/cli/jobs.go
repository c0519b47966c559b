package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

type jobPage struct {
	Items []resume.Job `json:"items"`
	// NextAfter is the --after for the next page, or 0 on the last.
	NextAfter int64 `json:"next_after"`
}

func (a *app) jobsCommand() *cobra.Command {
	states := []string{"pending", "resumed", "sent", "skipped", "undeliverable", "failed"}
	var query resume.Query
	var state string
	cmd := &cobra.Command{
		Use:     "jobs",
		Short:   "List the resume jobs, oldest first",
		Example: "  weatherwake receiver jobs --state failed",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if state = strings.ToLower(strings.TrimSpace(state)); state != "" && !slices.Contains(states, state) {
				return badInput(fmt.Errorf("--state is %q; it must be one of %s", state, strings.Join(states, ", ")))
			}
			limit := query.Limit
			if limit < 1 || limit > 100_000 {
				return badInput(fmt.Errorf("--limit is %d; it must be from 1 to 100000", limit))
			}
			queue, err := a.openQueue(cmd.Context())
			if err != nil {
				return err
			}
			query.State, query.Limit = resume.State(state), limit+1
			jobs, err := queue.List(cmd.Context(), query)
			if err != nil {
				return err
			}
			page := jobPage{Items: append([]resume.Job{}, jobs[:min(limit, len(jobs))]...)}
			if len(jobs) > limit {
				page.NextAfter = jobs[limit-1].Number
			}
			return show(a, page, printJobs)
		},
	}
	cmd.Flags().StringVar(&state, "state", "", "only this `state`: "+strings.Join(states, ", "))
	cmd.Flags().StringVar(&query.WakeID, "wake", "", "only the jobs of the wake with this `id`")
	cmd.Flags().IntVar(&query.Limit, "limit", 100, "the most to list")
	cmd.Flags().Int64Var(&query.After, "after", 0, "go on after the job with this `number`")
	complete(cmd, "state", states...)
	return cmd
}

func printJobs(w io.Writer, page jobPage) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WEBHOOK ID\tTYPE\tSTATE\tATTEMPTS\tDETAIL")
	for _, j := range page.Items {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", textutil.Line(j.ID, 256), textutil.Line(string(j.Type), 20),
			j.State, j.Attempts, textutil.Line(j.Detail, 200))
	}
	_ = table.Flush() // like the other prints
	if page.NextAfter != 0 {
		fmt.Fprintf(w, "For more, add --after %d\n", page.NextAfter)
	}
}

func (a *app) retryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retry [WEBHOOK_ID]",
		Short:   "Have the receiver try failed jobs again",
		Example: "  weatherwake receiver retry --failed",
		RunE: func(cmd *cobra.Command, args []string) error {
			worker, err := a.resumeWorker(cmd.Context(), nil)
			if err != nil {
				return err
			}
			q := queued{Queued: 1}
			if len(args) == 0 {
				q.Queued, err = worker.RetryFailed(cmd.Context())
			} else if err = worker.Retry(cmd.Context(), strings.TrimSpace(args[0])); errors.Is(err, resume.ErrNotFound) {
				err = badInput(err)
			}
			if err != nil {
				return err
			}
			return show(a, q, printQueued)
		},
	}
	idOrFailed(cmd, "every job that has failed")
	return cmd
}
