package memory_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/store/storetest"
)

func TestStore(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return memory.New() })
}
