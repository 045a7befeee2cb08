import { useQuery } from "@tanstack/react-query";
import { BookOpen, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Form } from "../parts/forms.tsx";
import { Answered, Empty } from "../parts/notices.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { go, linkTo } from "../parts/place.ts";
import { useSession } from "../session/session.ts";
import { Documents } from "./documents.tsx";
import { Search } from "./search.tsx";
import { Upload } from "./upload.tsx";

export function Knowledge({ base }: { base: string | undefined }): ReactNode {
  const { client, can } = useSession();

  const bases = useQuery({
    queryKey: ["bases"],
    queryFn: () => client.knowledgeBases(),
    refetchInterval: ({ state }) => (state.data?.some(({ isSettled }) => !isSettled) ? 1000 : 10_000),
  });

  const creation = can("operator") && (
    <Form className="row" onSubmit={({ name = "" }) => go(linkTo(["knowledge", name]))}>
      <input
        name="name"
        aria-label="Name of a new knowledge base"
        placeholder="name-of-base"
        required
        pattern="[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.\-]{0,99}"
        title="Letters, digits, -, _ and ."
      />
      <button type="submit" className="primary">
        <Plus /> New base
      </button>
    </Form>
  );

  return (
    <Page title="Knowledge" lead="Your documents, for agents to search and cite." actions={creation}>
      <Answered query={bases}>
        {(all) => {
          const name = base?.normalize() ?? all[0]?.name;
          const found = all.find((each) => each.name === name);

          if (name === undefined) {
            return (
              <Empty Icon={BookOpen} title="No knowledge bases yet">
                {can("operator") ? "Name one above, and add files to it." : "An operator can make one here."}
              </Empty>
            );
          }

          const tabs = [...new Set([...all.map((each) => each.name), name])].map((label) => ({
            label,
            link: linkTo(["knowledge", label]),
            isCurrent: label === name,
          }));
          return (
            <div key={name} className="stack wide">
              <Tabs label="Knowledge bases" tabs={tabs} />
              {found && <Search base={name} />}
              {can("operator") && <Upload base={name} isNew={!found} />}
              {found && <Documents base={name} isSettled={found.isSettled} />}
            </div>
          );
        }}
      </Answered>
    </Page>
  );
}
