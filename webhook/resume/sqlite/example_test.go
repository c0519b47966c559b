package sqlite_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/sqlite"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "receiver")
	defer os.RemoveAll(dir)

	queue, err := sqlite.Open(ctx, filepath.Join(dir, "queue.db"))
	if err != nil {
		fmt.Println(err)
		return
	}
	defer queue.Close()

	failed, err := queue.List(ctx, resume.Query{State: resume.Failed})
	fmt.Println(len(failed), err)
	// Output: 0 <nil>
}
