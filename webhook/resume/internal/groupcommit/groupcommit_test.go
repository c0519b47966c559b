package groupcommit_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/internal/groupcommit"
)

var errRefused = errors.New("refused")

func TestJobsThatWaitShareTheNextCommit(t *testing.T) {
	for name, tc := range map[string]struct {
		ids   []string
		want  []error
		sizes []int
	}{
		"one commit":      {[]string{"first", "a", "old", "b"}, []error{nil, nil, webhook.ErrDuplicate, nil}, []int{1, 3}},
		"a refused job":   {[]string{"first", "a", "bad"}, []error{nil, nil, errRefused}, []int{1, 2, 1, 1}},
		"a caller leaves": {[]string{"first", "leaves", "a"}, []error{nil, context.Canceled, nil}, []int{1, 2}},
		"a full group":    {slices.Repeat([]string{"a"}, 513), make([]error, 513), []int{1, 256, 256}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var sizes []int
				disk := make(chan struct{})
				adder := groupcommit.New(func(ctx context.Context, jobs []resume.Job) (added []bool, _ error) {
					<-disk
					sizes = append(sizes, len(jobs))
					for _, job := range jobs {
						if job.ID == "bad" {
							return nil, errRefused
						}
						added = append(added, job.ID != "old")
					}
					return added, ctx.Err()
				})

				got := make([]error, len(tc.ids))
				var wg sync.WaitGroup
				for i, id := range tc.ids {
					ctx, cancel := context.WithCancel(t.Context())
					defer cancel()
					wg.Go(func() { got[i] = adder.Add(ctx, resume.Job{ID: id}) })
					synctest.Wait()
					if id == "leaves" || id == "first" {
						cancel()
						synctest.Wait()
					}
				}
				close(disk)
				wg.Wait()
				if !slices.Equal(got, tc.want) || !slices.Equal(sizes, tc.sizes) {
					t.Errorf("got %v from commits of %v, want %v from %v", got, sizes, tc.want, tc.sizes)
				}
			})
		})
	}
}
