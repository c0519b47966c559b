package storetest_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/store/storetest"
)

func ExampleRun() {
	// In your store's own tests, this is func TestStore(t *testing.T).
	_ = func(t *testing.T) {
		storetest.Run(t, func(*testing.T) store.Store { return memory.New() })
	}
}
