// Bodies on a tile map.
#pragma once

#include <map>

#include "messages.hpp"

inline const std::map<TkpSides, std::string> SIDE_NAMES = {{TKP_SIDE_LEFT, "left"},
                                                           {TKP_SIDE_RIGHT, "right"},
                                                           {TKP_SIDE_TOP, "top"},
                                                           {TKP_SIDE_BOTTOM, "bottom"}};

inline TkpTile tile_of(char character) {
    return character == '#' ? TKP_TILE_SOLID : character == '-' ? TKP_TILE_ONE_WAY : TKP_TILE_EMPTY;
}

inline TkpFixed fixed(const Json &object, const char *key) {
    return tkp_fixed_from_pixels(object.value(key, 0.0));
}

inline double pixels(TkpFixed value) { return static_cast<double>(value) / TKP_PIXEL; }

inline Owned<TkpCollision> make_level(const Case &given) {
    const std::vector<std::string> rows = given.setup.at("map");
    std::vector<TkpTile> tiles;
    for (const std::string &row : rows) {
        for (char character : row) tiles.push_back(tile_of(character));
    }
    TkpTileMap map = defaults(tkp_tile_map_init);
    map.tile_size = given.setup.at("tile");
    map.columns = static_cast<uint32_t>(rows.at(0).size());
    map.rows = static_cast<uint32_t>(rows.size());
    map.tiles = tiles.data();
    for (const Json &edge : entries(given.setup, "solid_edges")) {
        for (const auto &[side, name] : SIDE_NAMES) {
            if (edge == name) map.solid_edges |= side;
        }
    }
    return own(tkp_collision_create, tkp_collision_destroy, given.rules, &map);
}

inline Json body_reports(const TkpCollision *world, const std::vector<TkpId> &bodies) {
    std::map<TkpId, std::vector<Json>> struck;
    for (const TkpStrike &strike : listed<TkpStrike>(tkp_collision_strikes, world)) {
        struck[strike.id].push_back(
            {{"side", SIDE_NAMES.at(strike.side)}, {"column", strike.column}, {"row", strike.row}});
    }
    std::vector<TkpBodyState> states(bodies.size());
    check(tkp_collision_get_bodies(world, bodies.data(), states.data(), bodies.size()));
    Json reports = Json::array();
    for (size_t at = 0; at < bodies.size(); at++) {
        const TkpBodyState &body = states[at];
        reports.push_back({{"id", bodies[at]},
                           {"x", pixels(body.x)},
                           {"y", pixels(body.y)},
                           {"width", pixels(body.width)},
                           {"height", pixels(body.height)},
                           {"left", (body.stopped & TKP_SIDE_LEFT) != 0},
                           {"right", (body.stopped & TKP_SIDE_RIGHT) != 0},
                           {"ceiling", (body.stopped & TKP_SIDE_TOP) != 0},
                           {"floor", (body.stopped & TKP_SIDE_BOTTOM) != 0},
                           {"struck", struck[bodies[at]]}});
    }
    return reports;
}

inline Json run_collision(const Case &given) {
    static const std::map<std::string, TkpResize> resizes = {
        {"grow", TKP_RESIZE_GROW}, {"shrink", TKP_RESIZE_SHRINK}, {"to", TKP_RESIZE_TO}};
    const auto owner = make_level(given);
    TkpCollision *world = owner.get();
    check(tkp_collision_track_strikes(world, true));
    for (const Json &json : given.setup.at("bodies")) {
        TkpBody body = defaults(tkp_body_init);
        body.x = fixed(json, "x");
        body.y = fixed(json, "y");
        body.width = fixed(json, "width");
        body.height = fixed(json, "height");
        if (json.at("big")) body.build = TKP_BUILD_BIG;
        if (json.contains("width")) body.build = TKP_BUILD_CUSTOM;
        check(tkp_collision_set_body(world, json.at("id"), &body));
    }
    const auto everyone = column<TkpId>(given.setup.at("bodies"), "id");

    Json results = Json::array();
    for (const Json &step : given.steps) {
        for (const Json &edit : entries(step, "tiles")) {
            const TkpTile tile = tile_of(edit.at("tile").get<std::string>().at(0));
            check(tkp_collision_set_tile(world, edit.at("column"), edit.at("row"), tile));
        }
        std::vector<TkpMove> moves;
        for (const Json &json : step.at("moves")) {
            if (json.at("resize") != "none") {
                check(tkp_collision_resize(world, json.at("id"), resizes.at(json.at("resize")),
                                           fixed(json, "width"), fixed(json, "height"), nullptr));
            }
            const uint32_t flags = json.value("drop", false) ? TKP_MOVE_DROP : 0;
            moves.push_back({fixed(json, "dx"), fixed(json, "dy"), flags});
        }
        const auto moved = column<TkpId>(step.at("moves"), "id");
        check(tkp_collision_step(world, moved.data(), moves.data(), moves.size()));
        results.push_back({{"bodies", body_reports(world, everyone)}});
    }
    return results;
}
