package memory_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/memory"
	"github.com/weatherwake/weatherwake/webhook/resume/queuetest"
)

func TestQueue(t *testing.T) {
	queuetest.Run(t, func(*testing.T) resume.Queue { return memory.New() })
}
