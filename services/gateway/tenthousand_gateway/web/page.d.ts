/** Draws into `root` until `signal` says that the player has gone elsewhere. */
type Page = (root: HTMLElement, signal: AbortSignal, name: string) => void | Promise<void>;
