package queuetest_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/memory"
	"github.com/weatherwake/weatherwake/webhook/resume/queuetest"
)

func ExampleRun() {
	// In your queue's own tests, this is func TestQueue(t *testing.T).
	_ = func(t *testing.T) {
		queuetest.Run(t, func(*testing.T) resume.Queue { return memory.New() })
	}
}
