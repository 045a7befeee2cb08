import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";

const HEIGHT = 32;

interface RowsProps {
  label: string;
  count: number;
  /** A row to bring into view. */
  shown?: number;
  children(index: number): ReactNode;
}

/** A list of any length. Only the rows in sight are in the page. */
export function Rows({ label, count, shown, children }: RowsProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const rows = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => HEIGHT,
    overscan: 8,
  });
  const target = shown !== undefined && shown >= 0 && shown < count ? shown : undefined;

  useEffect(() => {
    if (target !== undefined) rows.scrollToIndex(target);
  }, [rows, target]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section className="rows" ref={scroller} aria-label={label} tabIndex={0}>
      <ol style={{ height: count * HEIGHT }}>
        {rows.getVirtualItems().map(({ index }) => (
          <li
            key={index}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ top: index * HEIGHT, height: HEIGHT }}
          >
            {children(index)}
          </li>
        ))}
      </ol>
    </section>
  );
}
