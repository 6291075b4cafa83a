package room

import "context"

// ForHeldText takes room for text that stays in memory while the rest of its request arrives, as a form's fields do
// beside its files. It does not wait, and can fail with the overloaded refusal.
func ForHeldText(ctx context.Context, bytes int64) error {
	return change(ctx, func(r *room) error {
		if r.heldBody.amount > 0 {
			return nil
		}
		return r.heldBody.take(ctx, r.budgets.heldBodies, bytes*heldBodyCopies)
	})
}
