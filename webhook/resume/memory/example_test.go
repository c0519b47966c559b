package memory_test

import (
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/memory"
)

func Example() {
	ctx := context.Background()
	queue := memory.New()
	job := resume.Job{ID: "msg_1", WakeID: "wk_1", Sequence: 1, State: resume.Pending}
	fmt.Println(queue.Add(ctx, job))
	fmt.Println(queue.Add(ctx, job))
	// Output:
	// <nil>
	// the event was accepted before
}
