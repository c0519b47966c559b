package queuetest_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/queuetest"
)

// This file is all that a queue's tests need.
func TestMemory(t *testing.T) {
	queuetest.Run(t, func(*testing.T) resume.Queue { return new(resume.Memory) })
}
