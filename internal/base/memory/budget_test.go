package memory

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// takenBudget returns a budget of 100 bytes, and two holders of size each.
func takenBudget(t *testing.T, size int) (*Budget, *[2]Share) {
	t.Helper()
	b, shares := &Budget{Limit: func() int { return 100 }}, new([2]Share)
	if !b.TryTake(&shares[0], size) || !b.TryTake(&shares[1], size) {
		t.Fatal("two holders were not admitted")
	}
	return b, shares
}

func expectWaiting(t *testing.T, b *Budget, want int) {
	t.Helper()
	if _, waiting := b.Usage(); waiting != want {
		t.Fatalf("%d wait, want %d", waiting, want)
	}
}

func TestBudgetServesInOrder(t *testing.T) {
	b, shares := takenBudget(t, 40)
	var large, small Share
	b.Request(&large, 500)
	if b.TryTake(&small, 1) {
		t.Error("a latecomer passed the queue")
	}
	b.Request(&small, 1)
	b.Resize(&shares[0], 0)
	expectWaiting(t, b, 1)
	if large.Size() != 500 {
		t.Error("the first in line was not served")
	}
	b.Resize(&large, 0)
	expectWaiting(t, b, 0)
}

func TestHoldersThatWantMoreDoNotDeadlock(t *testing.T) {
	b, shares := takenBudget(t, 30)
	var third Share
	b.TryTake(&third, 30)
	b.Request(&shares[0], 500)
	b.Request(&shares[1], 500)
	b.Request(&third, 500)
	expectWaiting(t, b, 1)
	b.Close()
}

func TestOverdraftEndsAtTwiceTheLimit(t *testing.T) {
	b, _ := takenBudget(t, 50)
	if !b.Overdraw(new(Share), 100) || b.Overdraw(new(Share), 1) {
		t.Error("the overdraft is not as large as the limit")
	}
}

func TestRequestFailsOnlyWhenNothingIsGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, shares := takenBudget(t, 500)
		began, r := time.Now(), b.Request(new(Share), 1)
		time.AfterFunc(Patience/2, func() { b.Resize(&shares[0], 400) })
		<-r.Done
		if waited := time.Since(began); !errors.Is(r.Err, ErrStalled) || waited != Patience*3/2 {
			t.Errorf("got %v after %v", r.Err, waited)
		}
	})
}

func TestClosingEndsRequests(t *testing.T) {
	b, _ := takenBudget(t, 500)
	r := b.Request(new(Share), 1)
	b.Close()
	if <-r.Done; !errors.Is(r.Err, ErrClosed) {
		t.Errorf("got %v", r.Err)
	}
}
