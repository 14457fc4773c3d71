# Words of grammar. They never name a column or a value, unless quoted.
grammar: [a, an, the, of, in, on, at, to, for, from, into, onto, as, about, within, is, are, was, were, be, been, being, am,
  do, does, did, has, have, had, can, could, would, should, shall, may, might, must, i, me, my, we, us, our, you, your, he, she,
  his, her, it, its, they, their, theirs, them, this, that, these, those, there, here, what, how, whom, where, when, while, then,
  so, but, also, please, kindly, ever, such, some, one, ones, out, up, down, let, lets, via, upon, during, throughout, whether,
  and, or, by, with, each, all, any, which, who, than, not, if, own, very, really, much, many, more, other, another, ok, okay, yes]

# Words that may be passed over without changing any number. Where the data has one as a name, it is that name.
harmless: [show, display, draw, plot, chart, graph, diagram, figure, picture, visual, visualize, visualise, visualization,
  visualisation, viz, view, render, create, make, made, generate, produce, build, built, give, given, get, got, gotten, find, return,
  list, tell, see, look, want, need, like, know, wonder, curious, interested, help, provide, present, represent, illustrate,
  depict, indicate, describe, report, compute, calculate, determine, analyze, analyse, analysis, explore, check, use, put, set,
  take, taken, note, try, go, compare, comparison, contrast, vary, variation, differ, change, relate, associate, correspond,
  respective, respectively, belong, involve, affect, depend, connect, link, come, came, live, work, hold, held, locate, situate,
  base, exist, appear, occur, happen, serve, participate, attend, enrol, enroll, play, operate, offer, place, assign, receive,
  register, record, store, list, contain, consist, fall, spend, spent, earn, sell, sold, buy, bought, write, written, wrote, born,
  publish, submit, center, centre, reside, situated, house, host, own, run, manage, employ, teach, taught, study, studied, major,
  direct, supply, carry, drive, driven, fly, flown, visit, found, establish, originate, manufacture, issue, release, launch, cover,
  feature, specialize, speak, spoken, stay, handle, process, paid, pay, charge, collect, gather, obtain, achieve, reach, log, name, call, possible, available, overall, whole, entire, individual, single, particular, specific, certain,
  simple, basic, quick, nice, multiple, several, separate, together, along, side, respect, data, dataset, table, file,
  information, info, detail, result, value, amount, quantity, level, type, kind, sort, category, class, attribute, field,
  variable, column, axis, axes, point, dot, mark, pair, series, label, legend, way, thing, stuff, overview, summary, breakdown,
  split, break, stat, statistic, metric, measure, size, bar, slice, scale, format, form, style, version, code, coded, currently,
  far, group, higher, lower, less, greater, geographic, segregate, divide, categorize, categorise, classify, stack,
  increase, decrease, rise, grow, improve, perform, performance, ago, dollar, euro, pound, usd, eur, unit, old, aged, time, period, date, across]

# Verbs that start a request, so that a clause such as "list the names in descending order" is one about order.
requests: [show, display, list, put, present, return, give, draw, plot]

# Subjects after which any verb only relates two things that the question already names.
pronouns: [they, it, he, she, we, i]
auxiliaries: [has, have, had, does, do, did]
articles: [the, a, an, of, their, its, all, our, my]

# Common words that are never taken for a misspelling or an abbreviation of something else.
nouns: [county, country, planet, plant, plan, plane, state, status, stage, age, agent, agency, sale, salary, scale, price, prize,
  pride, cost, coast, host, rate, race, date, gate, weight, height, eight, width, depth, death, length, month, mouth, store, score,
  story, shore, region, religion, reason, season, person, product, project, profit, profile, customer, gender, vendor, tender,
  sender, brand, branch, band, team, term, item, city, car, card, care, career, carrier, cat, pet, man, manager, part, party,
  partner, port, sport, post, position, pay, tax, taxi, tip, trip, day, end, start, star, sun, win, wind, window, mass, class,
  count, account, amount, discount, order, border, owner, model, modal, color, source, course, grade, trade, range, change, charge,
  channel, title, total, sex, job, net, pop, art, article, bill, billing, film, firm, form, farm, room, bed, land, island, lane,
  contract, contact, content, continent, department, apartment, employer, employee, session, section, sector, factor, actor, rating, ranking]
