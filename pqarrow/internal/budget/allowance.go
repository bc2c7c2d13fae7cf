package budget

// Allowance returns the most bytes that an account which cannot be told to shed, as a
// writer's cannot, should hold for now. That is an even share, or all that the others
// leave if none of them waits for memory.
func (a *Account) Allowance() int64 {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	share := b.limit / int64(max(len(b.accounts), 1))
	if b.oldest() != nil {
		return share
	}
	return max(share, b.limit-(b.held-a.held))
}
