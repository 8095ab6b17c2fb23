/** Charts whose every bar is a link, so that they work by keyboard, in a screen reader and in a new tab. */

import "./statistics.css";

import { Link } from "@tanstack/react-router";
import { type CSSProperties, createContext, type ReactNode, use } from "react";
import { counted, figure } from "../words";
import type { Bar } from "./queries";

/** The project whose items the bars open. A frozen version's have none. */
export const Searched = createContext<number | undefined>(undefined);

type Props = { bars: Bar[]; noun: string };

const brief = (count: number) => count.toLocaleString("en", { notation: "compact" });
const most = (bars: Bar[]) => Math.max(1, ...bars.map(({ count }) => count));
const sized = (share: number) => ({ "--share": share }) as CSSProperties;

type ItemProps = { bar: Bar; said: string; className?: string; style?: CSSProperties; children?: ReactNode };

function Item({ bar, said, ...props }: ItemProps) {
  const projectId = use(Searched);
  const named = { title: said, "aria-label": said, ...props };
  return projectId && bar.count ? (
    <Link
      to="/projects/$projectId/search"
      params={{ projectId }}
      search={bar.search}
      preload={false}
      {...named}
    />
  ) : (
    <div role="img" {...named} />
  );
}

export function Columns({ bars, noun, tick }: Props & { tick?: (bar: Bar, place: number) => string }) {
  const highest = most(bars);
  return (
    <div className="columns">
      {bars.map((bar, place) => (
        <Item key={bar.label} bar={bar} said={`${bar.label}: ${counted(bar.count, noun)}`}>
          <span
            className="fill"
            style={sized(bar.count / highest)}
            data-count={bar.count ? brief(bar.count) : undefined}
          />
          <span>{tick ? tick(bar, place) : bar.label}</span>
        </Item>
      ))}
    </div>
  );
}

export function Rows({ bars, noun }: Props) {
  const highest = most(bars);
  return (
    <div className="bar-rows">
      {bars.map((bar) => (
        <Item key={bar.label} bar={bar} said={`${bar.label}: ${counted(bar.count, noun)}`}>
          <span>{bar.label}</span>
          <span className="fill" style={sized(bar.count / highest)} />
          <span>{figure(bar.count)}</span>
        </Item>
      ))}
    </div>
  );
}

/** Each row is all the objects of a kind, split into those that a sentence picks out and the rest. */
export function DescribedRows({ bars }: { bars: Bar[] }) {
  return (
    <div className="bar-rows">
      {bars
        .filter(({ count }) => count)
        .map((bar) => {
          const described = bar.described ?? 0;
          const part = (is: boolean, count: number) =>
            count > 0 && (
              <Item
                bar={{ ...bar, search: { ...bar.search, described: is } }}
                said={`${bar.label}: ${counted(count, "object")} ${is ? "" : "not "}described`}
                className={is ? "fill" : "rest"}
                style={{ flex: count }}
              />
            );
          return (
            <div key={bar.label}>
              <span title={bar.label}>{bar.label}</span>
              <span className="split">
                {part(true, described)}
                {part(false, bar.count - described)}
              </span>
              <span>
                {Math.round((100 * described) / bar.count)}% of {brief(bar.count)}
              </span>
            </div>
          );
        })}
    </div>
  );
}

export function HeatMap({ rows }: { rows: Bar[][] }) {
  const cells = rows.flat();
  const highest = most(cells);
  return (
    <div className="heat-map" style={{ "--columns": rows[0]?.length } as CSSProperties}>
      {cells.map((bar) => (
        <Item
          key={bar.label}
          bar={bar}
          said={`${bar.label}: ${counted(bar.count, "object")}`}
          style={sized(bar.count / highest)}
        />
      ))}
    </div>
  );
}
